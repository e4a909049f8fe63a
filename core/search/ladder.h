/* The values that an adaptive search may give one parameter, in rising order. The even rungs are
 * the grid's values and a few more past each end, and the odd rungs lie halfway between those. */
#pragma once

#include "core/job/grid.h"

#define HALF_STEP 1 /* in rungs */
#define WHOLE_STEP 2

typedef struct {
    size_t rungs;
    double *values; /* NAN where the parameter cannot go */
} Ladder;

Ladder ladder_new(const Grid *grid, Axis axis);
void ladder_clear(Ladder *ladder);

/* The value so many rungs above one of the even rungs. NAN if `value` is on no such rung, or there
 * is none there. */
double ladder_climb(const Ladder *ladder, double value, int rungs);
