/* Vectors made ready for exact sums by Winograd's products. */
#pragma once

#include "accel/simd/curve.h"
#include "accel/simd/winograd.h"

/* What Winograd's products need of some vectors. It starts as {0}. */
typedef struct {
    size_t first_column; /* the first that any of them stores, where the triples begin */
    double *terms;       /* by vector: what its norm and its cross add to an RBF's levels */
} WinogradTerms;

/* Leaves `terms` NULL if a vector is too long to be multiplied by itself, or if there is no
 * memory. `norm` is squared, by row of x. */
void winograd_prepare(WinogradTerms *prepared, const AccelKernel *rbf, const AccelMatrix *x,
                      const double *norm);
