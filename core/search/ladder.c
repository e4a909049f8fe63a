#include "core/search/ladder.h"

#include <glib.h>
#include <math.h>

#define STEPS_PAST_THE_GRID 3

/* `value` if it lies strictly between the two, as rounding or a grid that has 0 may prevent. */
static double between(double low, double value, double high)
{
    return low < value && value < high ? value : NAN;
}

/* Each step past an end is as long as the last one before it. */
static void extend(double *first, double *last, Axis axis)
{
    double down = first[0] / first[WHOLE_STEP], up = last[0] / last[-WHOLE_STEP];
    /* A larger nu may be infeasible. */
    double limit = axis == AXIS_NU ? 0 : INFINITY;
    for (int step = 0; step < STEPS_PAST_THE_GRID; step++) {
        first[-WHOLE_STEP] = between(0, grid_round(*first * down), *first);
        last[WHOLE_STEP] = between(*last, grid_round(*last * up), limit);
        first -= WHOLE_STEP;
        last += WHOLE_STEP;
    }
}

Ladder ladder_new(const Grid *grid, Axis axis)
{
    const GridAxis *listed = &grid->axis[axis];
    if (listed->count < 2) {
        Ladder ladder = {1, g_new(double, 1)};
        *ladder.values = grid_setting(grid, 0).value[axis];
        return ladder;
    }
    size_t past = STEPS_PAST_THE_GRID * WHOLE_STEP, span = (listed->count - 1) * WHOLE_STEP;
    Ladder ladder = {past + span + 1 + past, g_new(double, past + span + 1 + past)};
    double *values = ladder.values;
    for (size_t i = 0; i < listed->count; i++)
        values[past + i * WHOLE_STEP] = listed->values[i];
    extend(values + past, values + past + span, axis);
    for (size_t rung = HALF_STEP; rung < ladder.rungs; rung += WHOLE_STEP) {
        double low = values[rung - HALF_STEP], high = values[rung + HALF_STEP];
        values[rung] = between(low, grid_round(sqrt(low) * sqrt(high)), high);
    }
    return ladder;
}

void ladder_clear(Ladder *ladder)
{
    g_free(ladder->values);
}

double ladder_climb(const Ladder *ladder, double value, int rungs)
{
    for (size_t from = 0; from < ladder->rungs; from += WHOLE_STEP)
        if (ladder->values[from] == value)
            return from + rungs < ladder->rungs ? ladder->values[from + rungs] : NAN;
    return NAN;
}
