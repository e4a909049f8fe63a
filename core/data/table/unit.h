/* Numbers that are written with a unit, such as "70 kg". */
#pragma once

#include <stdbool.h>

/* Room for a cell's number alone. */
typedef struct {
    char text[64];
} BareNumber;

/* The end of a cell that is a number and then a unit, or NULL. "4th" has none. */
const char *cell_unit(const char *cell);
/* "day" and "Days" are one unit, but not "m" and "ms", nor "mW" and "MW". */
bool units_equal(const char *a, const char *b);
/* The cell's number if it has this unit, which may be NULL, and otherwise the cell. */
const char *without_unit(const char *cell, const char *unit, BareNumber *bare);
