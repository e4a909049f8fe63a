/* Newton's linear system, whose matrix is the identity plus the sum of curvature * x x'. */
#pragma once

#include "core/solver/linear/state.h"

/* What it costs to build and factor the matrix, in passes over the rows. */
double hessian_passes(const LinearRows *rows);

typedef struct Hessian Hessian;

MUST_CHECK Hessian *hessian_new(LinearState *state, Fault *fault);
void hessian_free(Hessian *hessian);

/* Finds, at least roughly, the step that the matrix turns into `wanted`. `curvature` is by row, and
 * mostly as it was in the call before. */
MUST_CHECK bool hessian_solve(Hessian *hessian, const double *curvature, const double *wanted,
                              double *step, Fault *fault);
