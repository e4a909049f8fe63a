/* The inner loops of the linear solver, which kernels.c has for each instruction set. */
#pragma once

#include "accel/accel.h"

/* For one way of storing rows. `w` is by column. */
typedef struct {
    double (*dot)(const AccelMatrix *x, size_t row, const double *w);
    void (*add)(const AccelMatrix *x, size_t row, double coef, double *w);
} RowKernels;

enum {
    PANEL_ROWS = 64,
    PANEL_STEP = 16, /* divides the columns of a panel and of a square */
};

typedef struct {
    RowKernels rows[2][2]; /* by whether they are dense, and whether they are floats */
    double (*dot)(const double *a, const double *b, size_t count);
    /* Adds left' right to the lower triangle of a square, and to some cells above it. The two are
     * panels of `count` rows. */
    void (*add_products)(const double *left, const double *right, size_t count, size_t columns,
                         double *square);
} LinearKernels;

extern const LinearKernels linear_portable_f64, linear_avx2_f64, linear_avx512_f64;
