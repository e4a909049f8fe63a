#include "core/decide/transpose.h"

#include <stdlib.h>

/* One allocation: the arrays follow. */
struct Transpose {
    size_t columns;
    uint64_t *start;
    double *value;
    uint32_t *row;
};

Transpose *transpose_new(const AccelMatrix *x)
{
    size_t entries = x->start[x->rows] - x->start[0];
    Transpose *transpose = calloc(1, sizeof *transpose + (x->columns + 1) * sizeof(uint64_t) +
                                         entries * (sizeof(double) + sizeof(uint32_t)));
    if (!transpose)
        return NULL;
    uint64_t *start = (uint64_t *)(transpose + 1);
    double *value = (double *)(start + x->columns + 1);
    *transpose = (Transpose){x->columns, start, value, (uint32_t *)(value + entries)};

    /* Each column is filled from its end, which leaves `start` at its beginning. */
    for (uint64_t e = x->start[0]; e < x->start[x->rows]; e++)
        start[x->column[e]]++;
    for (size_t c = 1; c <= x->columns; c++)
        start[c] += start[c - 1];
    for (size_t r = x->rows; r-- > 0;) {
        for (uint64_t e = x->start[r]; e < x->start[r + 1]; e++) {
            uint64_t at = --start[x->column[e]];
            value[at] = x->value[e];
            transpose->row[at] = r;
        }
    }
    return transpose;
}

void transpose_add_products(const Transpose *transpose, const ColumnMap *map, const AccelMatrix *z,
                            size_t row, double *products)
{
    for (uint64_t e = z->start[row]; e < z->start[row + 1]; e++) {
        size_t column = columns_lookup(map, z->column[e]);
        if (column >= transpose->columns)
            continue;
        double value = z->value[e];
#pragma GCC unroll 4
        for (uint64_t at = transpose->start[column]; at < transpose->start[column + 1]; at++)
            products[transpose->row[at]] += value * transpose->value[at];
    }
}
