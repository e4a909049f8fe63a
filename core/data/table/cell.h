/* What one cell's text means. */
#pragma once

#include <stdbool.h>

typedef enum {
    DECIMAL_UNKNOWN,
    DECIMAL_POINT,
    DECIMAL_COMMA,
} Decimal;

/* `also` lists more spellings, and ends in NULL. */
bool cell_is_missing(const char *cell, char *const *also);
/* "-" and "none" are missing among numbers, but may be a category. */
bool cell_is_missing_number(const char *cell);

/* Reads a number as people write it: "1.049,00", "$1,200", "(5)", "12%". */
bool cell_number(const char *cell, Decimal decimal, double *value);
/* Digits that start with a 0, as a postcode's may. */
bool cell_is_code(const char *cell);
bool cell_is_date(const char *cell);
