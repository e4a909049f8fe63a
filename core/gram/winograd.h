/* Vectors made ready for an RBF's exact sums by Winograd's products. */
#pragma once

#include "accel/simd/curve.h"
#include "accel/simd/winograd.h"

/* Starts as {0}. */
typedef struct {
    size_t first_column; /* the first that any vector stores, where the triples begin */
    /* Rows that are scaled ahead give levels, which saves a multiplication of each measure. Digits
     * cancel unless the two sides of a product then stay alike in size. */
    bool scales_rows;
    double *terms; /* for free(). By vector: what its norm and its cross add to its sums */
} WinogradTerms;

/* Whether the products of rows with up to this squared norm are safe from overflow. */
static inline bool winograd_holds(double norm)
{
    return norm < 1e300;
}

/* Leaves `terms` NULL if a vector does not hold, or if there is no memory. `norm` is squared, by
 * row of x. */
void winograd_prepare(WinogradTerms *prepared, const AccelKernel *rbf, const AccelMatrix *x,
                      const double *norm);
