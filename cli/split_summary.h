/* The lines of a job's summary that say how its rows were split, and which columns matter. */
#pragma once

#include "cli/output.h"

/* Each prints nothing if the result's report lacks its member. `width` is that of the lines'
 * titles. */
void print_split(const json_t *result, int width);
void print_importance(const json_t *result, int width);
