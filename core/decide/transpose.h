/* A matrix by columns, so that one row's products with all of its rows touch only the entries that
 * they share. */
#pragma once

#include "core/gram/columns.h"

typedef struct Transpose Transpose;

/* NULL if there is no memory. Free it with free(). */
Transpose *transpose_new(const AccelMatrix *x);

/* products[r] += (row r of x) . (this row of z). `map` leads from z's columns to x's. */
void transpose_add_products(const Transpose *transpose, const ColumnMap *map, const AccelMatrix *z,
                            size_t row, double *products);
