/* Winograd's inner product, which trades a multiplication for two additions:
 *
 *     x0 z0 + x1 z1 = (x0 + z1) (x1 + z0) - x0 x1 - z0 z1
 *
 * The last two terms are each row's *cross*, which is computed only once. Columns are taken in
 * *triples*: two in this way, and one plainly. On a processor whose adders work beside its
 * multipliers, that keeps both busy, and takes two thirds of the time.
 *
 * S. Winograd, "A new algorithm for inner product", IEEE Transactions on Computers, 1968. */
#pragma once

#include "accel/simd/curve.h"

enum {
    TRIPLE = 3
};

/* What Winograd's products need of some vectors. It starts as {0}. */
typedef struct {
    size_t first_column; /* the first that any of them stores */
    double *terms;       /* by vector: what its norm and its cross add to an RBF's levels */
} WinogradTerms;

/* Whether this processor gains by them. */
bool winograd_gains(void);

/* Leaves `terms` NULL if a vector is too long to be multiplied by itself, or if there is no
 * memory. `norm` is squared, by row of x. */
void winograd_prepare(WinogradTerms *prepared, const AccelKernel *rbf, const AccelMatrix *x,
                      const double *norm);

/* The triples end with the last column, and any columns left over come before them. */
static inline size_t first_triple(size_t first_column, size_t columns)
{
    return first_column + (columns - first_column) % TRIPLE;
}
