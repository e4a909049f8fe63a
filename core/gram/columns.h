/* Numbers the columns that a matrix uses from 0, in order, so that memory follows its entries and
 * not its largest column number. */
#pragma once

#include "accel/matrix.h"
#include "core/base/fault.h"

/* Starts as {0}, which leaves every column as it is. */
typedef struct {
    uint64_t *start; /* these three are the renumbered rows */
    uint32_t *column;
    double *value;
    uint32_t (*table)[2]; /* open addressing: a column, and its new number plus 1 */
    size_t mask;
} ColumnMap;

/* Whether x has more columns than values that are not zero. */
bool columns_scattered(const AccelMatrix *x);

/* Points x at sparse rows with renumbered columns, which the map owns. */
MUST_CHECK bool columns_renumber(ColumnMap *map, AccelMatrix *x, Fault *fault);
/* A column's new number, or SIZE_MAX if the matrix had no entry in it. */
size_t columns_lookup(const ColumnMap *map, uint32_t column);
void columns_clear(ColumnMap *map);
