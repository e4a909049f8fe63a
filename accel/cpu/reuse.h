/* Decides which kernel rows to keep, and serves calls from them. A sum has the same bits whether
 * its values were kept or not, so the memory at hand never changes a model. */
#pragma once

#include "accel/cpu/cpu.h"

ApplyEngine reusing_apply;
/* Keeps nothing, and reads nothing that is kept. */
MUST_CHECK bool apply_afresh(SumsEngine *engine, AccelProblem *problem, const uint32_t *vectors,
                             const double *coef, size_t count, AccelError *error);

/* The cache that now serves the problem's active rows, or NULL. If the data's engine cannot do
 * without one, the error says why there is none. */
RowCache *reuse_follow(AccelProblem *problem, AccelError *error);

/* Frees the problem's cache, or leaves it with the data for a later fold or value of c. */
void reuse_end(AccelProblem *problem);
