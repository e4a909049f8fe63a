#include "core/run/periods.h"

#include "core/base/compare.h"
#include "core/base/memory.h"

/* The different times of some rows, in order. */
typedef struct {
    size_t count;
    double *time;
    uint32_t *rank; /* for the rows in order of time, each one's place in `time` */
} Timeline;

static void timeline_clear(Timeline *line)
{
    g_free(line->time);
    g_free(line->rank);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Timeline, timeline_clear)

static bool timeline_init(Timeline *line, const double *time, const RowSet *set, Fault *fault)
{
    *line = (Timeline){0, TRY_ARRAY(double, set->count + 1, fault),
                       TRY_ARRAY(uint32_t, set->count, fault)};
    if (!line->time || !line->rank)
        return false;
    for (size_t i = 0; i < set->count; i++)
        line->time[i] = time[set->rows[i]];
    qsort(line->time, set->count, sizeof *line->time, compare_doubles);
    for (size_t i = 0; i < set->count; i++) {
        if (!i || line->time[i] != line->time[line->count - 1])
            line->time[line->count++] = line->time[i];
        line->rank[i] = line->count - 1;
    }
    line->time[line->count] = INFINITY;
    return true;
}

bool count_times(const Split *split, size_t *count, Fault *fault)
{
    g_auto(Timeline) line = {0};
    if (!timeline_init(&line, split->time, split->rows, fault))
        return false;
    *count = line.count;
    return true;
}

typedef struct {
    double start;
    double end;
    /* Of the groups that have rows both before it and in it, one in `stride` is held out. */
    size_t stride;
    size_t offset;
} Period;

/* A group's sides, as bits. */
enum {
    ON_TRAINED = 1 << SIDE_TRAINED,
    ON_HELD = 1 << SIDE_HELD,
    ON_BOTH = ON_TRAINED | ON_HELD,
};

/* Leaves each group that is on both sides on only one. Something is still held out. */
static void choose_sides(uint8_t *sides, size_t groups, const Period *period)
{
    uint8_t *last = NULL;
    bool any_held = false;
    for (size_t group = 0, turn = period->offset; group < groups; group++) {
        if (sides[group] == ON_BOTH) {
            last = &sides[group];
            *last = ++turn % period->stride ? ON_TRAINED : ON_HELD;
        }
        any_held |= sides[group] == ON_HELD;
    }
    if (last && !any_held)
        *last = ON_HELD;
}

static bool part_groups(const Split *split, const RowSet *set, const Period *period, uint32_t *side,
                        Fault *fault)
{
    g_autofree uint8_t *sides = TRY_ZEROS(uint8_t, split->dataset_rows, fault);
    if (!sides)
        return false;
    for (size_t i = 0; i < set->count; i++)
        if (side[i] != SIDE_NEITHER)
            sides[split->group[set->rows[i]]] |= 1 << side[i];
    choose_sides(sides, split->dataset_rows, period);
    for (size_t i = 0; i < set->count; i++)
        if (side[i] != SIDE_NEITHER && sides[split->group[set->rows[i]]] != 1 << side[i])
            side[i] = SIDE_NEITHER;
    return true;
}

static uint32_t *mark_sides(const Split *split, const RowSet *set, const Period *period,
                            Fault *fault)
{
    g_autofree uint32_t *side = TRY_ARRAY(uint32_t, set->count, fault);
    if (!side)
        return NULL;
    for (size_t i = 0; i < set->count; i++) {
        double time = split->time[set->rows[i]];
        side[i] = time < period->start ? SIDE_TRAINED
                  : time < period->end ? SIDE_HELD
                                       : SIDE_NEITHER;
    }
    return !split->group || part_groups(split, set, period, side, fault) ? g_steal_pointer(&side)
                                                                         : NULL;
}

/* Each period has a time of its own, however many rows share one. Period `count` is the end. */
static double period_start(const Timeline *line, size_t rows, size_t index, size_t count)
{
    if (index == count)
        return INFINITY;
    size_t length = rows / (count + 1), rank = 0;
    for (size_t period = 0; period <= index; period++) {
        size_t left = count - period;
        rank = CLAMP(line->rank[rows - left * length], rank + 1, line->count - left);
    }
    return line->time[rank];
}

uint32_t *mark_period(const Split *split, size_t index, size_t count, Fault *fault)
{
    const RowSet *set = split->rows;
    g_auto(Timeline) line = {0};
    if (!timeline_init(&line, split->time, set, fault))
        return NULL;
    Period period = {period_start(&line, set->count, index, count),
                     period_start(&line, set->count, index + 1, count), MAX(count, 2), index};
    return mark_sides(split, set, &period, fault);
}

uint32_t *mark_latest(const Split *split, const RowSet *set, double share, Fault *fault)
{
    g_auto(Timeline) line = {0};
    if (!timeline_init(&line, split->time, set, fault))
        return NULL;
    size_t held = (size_t)fmax(round(share * (double)set->count), 1);
    size_t least = MAX(MIN(split->least_kept, line.count - 1), 1);
    size_t rank = MAX(line.rank[set->count - held], least);
    size_t stride = (size_t)CLAMP(round(1 / share), 2, (double)set->count + 1);
    return mark_sides(split, set, &(Period){line.time[rank], INFINITY, .stride = stride}, fault);
}
