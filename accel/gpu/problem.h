/* Some rows of a matrix, with their sums f on the device. */
#pragma once

#include "accel/gpu/data.h"

typedef struct Smo Smo;

struct AccelProblem {
    AccelData *data;
    size_t count;
    uint32_t *rows;
    Buffer f; /* by position */

    size_t active_count;
    Entry *active;  /* their places are positions */
    Buffer targets; /* the device's copy of `active` */
    uint64_t activations;

    Smo *smo; /* NULL until SMO begins */
};

AccelProblem *problem_new(AccelData *data, const uint32_t *rows, size_t count, AccelError *error);
void problem_free(AccelProblem *problem);
bool problem_activate(AccelProblem *problem, const uint32_t *positions, size_t count,
                      AccelError *error);
bool problem_read(AccelProblem *problem, double *f, AccelError *error);
bool problem_rows(AccelProblem *problem, const uint32_t *vectors, size_t count, void *out,
                  size_t stride, AccelError *error);
bool problem_apply(AccelProblem *problem, const uint32_t *vectors, const double *coef, size_t count,
                   AccelError *error);

/* Queues the adding of a patch of `values` to f, by the device's `vectors` and `coef`. */
MUST_CHECK bool problem_accumulate(AccelProblem *problem, Patch patch, Buffer values,
                                   AccelError *error);
