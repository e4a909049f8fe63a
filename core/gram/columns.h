/* Numbers the columns that a matrix uses from 0, in order, so that memory follows its entries and
 * not its largest column number. */
#pragma once

#include "core/base/fault.h"

/* Starts as {0}, which leaves every column as it is. */
typedef struct {
    uint32_t *renumbered; /* for each entry */
    uint64_t *start;
    uint32_t (*table)[2]; /* open addressing: a column, and its new number plus 1 */
    size_t mask;
} ColumnMap;

static inline bool columns_scattered(const AccelMatrix *x)
{
    return x->columns > x->start[x->rows] - x->start[0];
}

/* Points x at renumbered columns, which the map owns. */
MUST_CHECK bool columns_renumber(ColumnMap *map, AccelMatrix *x, Fault *fault);
/* A column's new number, or SIZE_MAX if the matrix had no entry in it. */
size_t columns_lookup(const ColumnMap *map, uint32_t column);
void columns_clear(ColumnMap *map);
