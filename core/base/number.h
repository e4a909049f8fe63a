/* Decimal numbers in text that need not end in a NUL, correctly rounded, in any locale. */
#pragma once

#include <stdbool.h>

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

#ifdef __cplusplus
}
#endif
