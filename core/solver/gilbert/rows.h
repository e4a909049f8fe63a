/* Kernel rows from the device, in float64, of which the most recently used are kept. */
#pragma once

#include "core/solver/gilbert/hulls.h"

typedef struct {
    Hulls *hulls;
    const AccelPlugin *plugin;
    AccelProblem *problem;
    AccelPrecision precision;

    size_t slots, filled;
    double *values;    /* a row for each slot */
    float *narrow;     /* where float32 rows arrive */
    uint32_t *slot_of; /* by position: its slot + 1, or 0 */
    uint32_t *owner;   /* by slot: a position */
    uint64_t *used_at; /* by slot */
    uint64_t clock;
} KernelRows;

/* Also sets the hulls' first g. To be cleared even if it fails. */
MUST_CHECK bool kernel_rows_init(KernelRows *rows, Gram *gram, Hulls *hulls, Fault *fault);
void kernel_rows_clear(KernelRows *rows);

/* K(the row at `position`, every row), without the ridge. The last two answers stay valid. */
MUST_CHECK const double *kernel_row(KernelRows *rows, size_t position, Fault *fault);
