/* Picks the best few of many by a byte for each, which is much quicker than sorting them. */
#pragma once

#include <stddef.h>
#include <stdint.h>

enum {
    TOP_GRADE = 255
};

/* Lists up to `wanted` items with the highest grades, in their order, and returns how many. Grade 0
 * is never picked. Among equals, the picks are evenly spaced. */
size_t pick_by_grade(const uint8_t *grade, size_t count, size_t wanted, uint32_t *picked);
