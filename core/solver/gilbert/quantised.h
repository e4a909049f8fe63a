/* A linear problem as the fixed-point array sees it. */
#pragma once

#include "accel/gilbert.h"
#include "core/solver/gilbert/hulls.h"

#define FIXED_ONE ((double)(1 << LAMBDA_BITS))

typedef struct {
    AccelHulls array; /* a view of the three below */
    int16_t *points;
    int64_t *diagonal;
    int64_t *state;
    double quantum; /* features are rounded to multiples of this */
    double unit;    /* what 1 stands for in `points` */
    double largest_self;
} Quantised;

/* Rounds the hulls' rows, and starts from their a. To be cleared even if it fails. */
MUST_CHECK bool quantised_init(Quantised *problem, const AccelMatrix *x, const Hulls *hulls,
                               Fault *fault);
void quantised_clear(Quantised *problem);

/* What the state would be, without its fractional bits, had the steps that led to the hulls' a
 * been exact. */
void quantised_exact_state(const Quantised *problem, const Hulls *hulls, double *state);
