/* What the tests and the benchmark of the simulated card share. */
#pragma once

#include "accel/loader.h"

/* A problem with all of a matrix's rows, all of them active. */
typedef struct {
    const Accel *accel;
    AccelData *data;
    AccelProblem *problem;
    size_t rows;
    uint32_t *numbers; /* 0, 1, 2 ... */
    AccelError error;
} Rig;

/* To be closed even if it fails. */
bool rig_open(Rig *rig, const Accel *accel, const AccelMatrix *x, AccelKernel kernel,
              AccelPrecision precision);
void rig_close(Rig *rig);

/* Applies the first `count` rows, each with a coefficient of 1. */
bool rig_apply(Rig *rig, size_t count);

/* Modelled cycles for each RBF kernel row in one gradient update over seeded dense rows; or 0. */
double modelled_row_cycles(const Accel *accel, size_t rows, size_t features, size_t vectors,
                           AccelPrecision precision);
/* The same by Kardaris, Kachris and Soudris: n d + n / 16, where n is one unit's share of rows. */
double paper_row_cycles(size_t rows, size_t features, AccelPrecision precision);
