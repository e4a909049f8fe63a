/* The entries that use kernel values once. They compute them into the scratch buffer, as many at a
 * time as it holds. */
#pragma once

#include "accel/gpu/problem.h"

bool sweep_rows(AccelProblem *problem, const uint32_t *vectors, size_t count, void *out,
                size_t stride, AccelError *error);
bool sweep_apply(AccelProblem *problem, const uint32_t *vectors, const double *coef, size_t count,
                 AccelError *error);
bool sweep_weigh(AccelProblem *problem, const uint32_t *vectors, const double *coef, size_t count,
                 size_t outputs, double *sums, AccelError *error);
