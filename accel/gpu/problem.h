/* Some rows of a matrix, with their sums f on the device. */
#pragma once

#include "accel/gpu/data.h"

struct AccelProblem {
    AccelData *data;
    size_t count;
    uint32_t *rows;
    Span f; /* by position */

    size_t active_count;
    Entry *active; /* their places are positions */
    Span targets;  /* the device's copy of `active` */
    uint64_t activations;

    Smo *smo; /* NULL until SMO begins */
};

AccelProblem *problem_new(AccelData *data, const uint32_t *rows, size_t count, AccelError *error);
void problem_free(AccelProblem *problem);
bool problem_activate(AccelProblem *problem, const uint32_t *positions, size_t count,
                      AccelError *error);
bool problem_read(AccelProblem *problem, double *f, AccelError *error);

/* Takes a span for so many sums, which are all 0. Give it back even after a failure. */
MUST_CHECK bool take_sums(Heap *heap, Span *span, size_t count, AccelError *error);
