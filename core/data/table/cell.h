/* What one cell's text means. */
#pragma once

#include <stdbool.h>

typedef enum {
    DECIMAL_UNKNOWN,
    DECIMAL_POINT,
    DECIMAL_COMMA,
} Decimal;

/* The user's changes to the usual spellings of a missing value. Each list ends in NULL. */
typedef struct {
    char **also;
    char **except;
} MissingWords;

extern const char *const USUAL_MISSING[]; /* in any case; ends in NULL */

/* In any case. The words end in NULL. */
bool cell_is_one_of(const char *cell, const char *const *words);
bool cell_is_missing(const char *cell, const MissingWords *missing);
/* "-" and "none" are missing among numbers, but may be a category. */
bool cell_is_missing_number(const char *cell, const MissingWords *missing);
/* Whether the cell is "NA" and no option says if that is missing. It may be North America. */
bool cell_is_unsettled_na(const char *cell, const MissingWords *missing);

/* Reads a number as people write it: "1.049,00", "$1,200", "(5)", "12%", "7 EUR". */
bool cell_number(const char *cell, Decimal decimal, double *value);
/* With either decimal mark. */
bool cell_is_number(const char *cell);
/* The code of a number's currency, or NULL. */
const char *cell_currency(const char *cell);
/* Digits that start with a 0, as a postcode's may. */
bool cell_is_code(const char *cell);
