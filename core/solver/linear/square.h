/* Newton's matrix, written out. Only its lower triangle counts. */
#pragma once

#include "core/solver/linear/state.h"

typedef struct {
    const LinearState *state;
    size_t side;       /* the rows' width, padded */
    double *sum;       /* of curvature * x x' */
    double *curvature; /* by row, as `sum` has it */
    double *factor;    /* Cholesky's */
    uint32_t *changed;
} Square;

MUST_CHECK bool square_init(Square *square, const LinearState *state, Fault *fault);
void square_clear(Square *square);

/* As hessian_solve(), but exactly. */
void square_solve(Square *square, const double *curvature, const double *wanted, double *step);
