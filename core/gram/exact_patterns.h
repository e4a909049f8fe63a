/* Vectors from a table of numbers and categories, in a form that exact_sum() takes faster.
 *
 * A flag is a column whose entries are all equal. The vectors have few different patterns in some
 * neighbouring flags, so rows meet each pattern once, and a vector then only looks its own up.
 * The other columns are kept as dense numbers. */
#pragma once

#include "accel/accel.h"
#include "core/base/fault.h"

/* An earlier pattern and one more entry. */
typedef struct {
    uint32_t earlier, column;
    double value;
} Pattern;

/* Starts as {0}. Pattern 0 is empty, and pattern 1 + n has only a 1 in the column of number n. */
typedef struct {
    size_t vectors;
    size_t width;    /* numbers in a vector */
    double *numbers; /* by vector */
    size_t groups;   /* of flags; at least 1 */
    uint32_t *found; /* by group, then by vector: its pattern there */
    size_t count;
    Pattern *patterns;
} PatternTable;

/* Leaves the table without patterns if they would gain nothing, or if there is no memory. `entries`
 * are x's values that are not zero. */
void patterns_find(PatternTable *table, const AccelMatrix *x, size_t entries);
void patterns_clear(PatternTable *table);

/* These two read only x's shape, and are upper bounds. */
size_t patterns_most(const AccelMatrix *x, size_t entries);
size_t patterns_memory(const AccelMatrix *x, size_t entries);
