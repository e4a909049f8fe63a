/* A column of 1, 2, 3 ... may be row numbers, or a variable that an experiment swept through. It is
 * the latter if the label follows it. */
#pragma once

#include "core/data/table/sheet.h"

#define SWEEP_RUNS 32
#define SWEEP_RUN 32

/* The labels at runs of consecutive values, which are spread over the column's range. */
typedef struct {
    double least, stride;
    double labels[SWEEP_RUNS * SWEEP_RUN]; /* NaN where there is no row */
} Sweep;

/* For a column of whole numbers that fill their range. g_free() frees it. */
Sweep *sweep_new(const CellCounts *counts);
void sweep_add(Sweep *sweep, const char *cell, const Column *label, const char *label_cell);
/* Whether the label follows the column, and not because the rows were sorted by it and numbered. */
bool sweep_moves_label(const Sweep *sweep);
