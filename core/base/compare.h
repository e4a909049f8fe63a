/* Ascending orders for qsort() and bsearch(). They also sort structs by their first member. */
#pragma once

#include <stdint.h>

#define COMPARE(left, right) (((left) > (right)) - ((left) < (right)))

static inline int compare_doubles(const void *a, const void *b)
{
    return COMPARE(*(const double *)a, *(const double *)b);
}

static inline int compare_uint32s(const void *a, const void *b)
{
    return COMPARE(*(const uint32_t *)a, *(const uint32_t *)b);
}
