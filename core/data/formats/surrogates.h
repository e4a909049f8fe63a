/* Finds the \u escapes of JSON text that are only half of a UTF-16 pair. */
#pragma once

#include <stdbool.h>

/* Starts as zeros, and carries over from one piece of the text to the next. */
typedef struct {
    unsigned length; /* of the escape so far; 0 outside one */
    unsigned code;
    bool low_is_due;
} SurrogateScan;

/* Returns the byte that reveals a lone half (at the latest its string's closing quote), or NULL. */
const char *find_lone_surrogate(SurrogateScan *scan, const char *at, const char *end);
