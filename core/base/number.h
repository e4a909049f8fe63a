/* Reads and writes decimal numbers, correctly rounded and in any locale. The text to read need not
 * end in a NUL. */
#pragma once

#include <stdbool.h>

#define EXACT_DIGITS 15 /* a double keeps any number of so many digits */

#ifdef __cplusplus
extern "C" {
#endif

/* Reads the number that starts at `begin`, which may have a plus sign, and returns where it ends:
 * NULL if there is none, or it is not finite. */
const char *number_scan(const char *begin, const char *end, double *value);

/* Whether all of the text is one finite number. */
static inline bool number_parse(const char *begin, const char *end, double *value)
{
    return number_scan(begin, end, value) == end;
}

typedef struct {
    char text[32];
} NumberText;

/* The fewest digits that read back as the same number. */
NumberText number_text(double value);

#ifdef __cplusplus
}
#endif
