#include "core/run/holdout.h"

#include "core/base/memory.h"
#include "core/base/random.h"

/* The stretches of one class. */
typedef struct {
    double share;
    uint64_t key;
    size_t first; /* stretch 0 is passed over if it has only the class's first member */
} Stretches;

static size_t stretch_start(double share, size_t stretch)
{
    return (size_t)fmin(round((double)stretch / share), 0x1p62);
}

static Stretches stretches_of(double share, uint64_t seed, size_t turn)
{
    return (Stretches){share, random_mix(random_mix(~seed) + turn), stretch_start(share, 1) == 1};
}

/* Which of the class's members is held out of this stretch. It is never the class's first. */
static size_t pick(const Stretches *stretches, size_t stretch)
{
    size_t start = MAX(stretch_start(stretches->share, stretch), 1);
    size_t end = stretch_start(stretches->share, stretch + 1);
    return start + random_below(&(Random){stretches->key + stretch}, end - start);
}

uint64_t *holdout_sizes(const Classes *classes, double share, uint64_t seed)
{
    uint64_t *sizes = g_new0(uint64_t, classes->count);
    for (size_t turn = 0; share > 0 && turn < classes->count; turn++) {
        size_t c = classes->fold_order[turn];
        Stretches stretches = stretches_of(share, seed, turn);
        size_t stretch =
            (size_t)fmax(share * (double)classes->rows[c] - 1, (double)stretches.first);
        while (pick(&stretches, stretch) < classes->rows[c])
            stretch++;
        sizes[c] = stretch - stretches.first;
    }
    return sizes;
}

typedef struct {
    uint32_t first_row; /* whose class the group belongs to */
    bool seen;
    bool begins_class; /* it has the first row of some class, so it is not drawn */
    bool owns_class;   /* it has all of them, so it is never held out */
    bool held;
} DrawnGroup;

static void survey_class(const Split *split, const RowSet *set, size_t class, DrawnGroup *groups)
{
    size_t i = set->class_start[class], first = split_group(split, set->rows[i]);
    while (i < set->class_start[class + 1] && split_group(split, set->rows[i]) == first)
        i++;
    groups[first].begins_class = true;
    groups[first].owns_class |= i == set->class_start[class + 1];
}

/* Returns how many there are. */
static size_t survey_groups(const Split *split, const RowSet *set, DrawnGroup *groups)
{
    size_t count = 0;
    for (size_t i = 0; i < set->count; i++) {
        DrawnGroup *group = &groups[split_group(split, set->rows[i])];
        count += !group->seen;
        if (!group->seen || set->rows[i] < group->first_row)
            *group = (DrawnGroup){set->rows[i], .seen = true};
    }
    for (size_t c = 0; c < set->classes; c++)
        if (row_set_class_size(set, c))
            survey_class(split, set, c, groups);
    return count;
}

/* Copies count as members, so that finding one among appended rows moves no other row. Returns how
 * many groups it holds out. */
static size_t pick_groups(const Split *split, const RowSet *set, double share, size_t turn,
                          DrawnGroup *groups)
{
    Stretches stretches = stretches_of(share, split->seed, turn);
    size_t c = set->fold_order[turn], stretch = stretches.first, member = 0, count = 0;
    for (size_t i = set->class_start[c]; i < set->class_start[c + 1]; i++) {
        DrawnGroup *group = &groups[split_group(split, set->rows[i])];
        bool leads = group->first_row == set->rows[i];
        if ((!leads && !split->groups_are_copies) || member++ < pick(&stretches, stretch))
            continue;
        stretch++;
        if (leads)
            count += group->held = !group->begins_class;
    }
    return count;
}

/* For a set so small that nothing was drawn. */
static void pick_last_group(const Split *split, const RowSet *set, DrawnGroup *groups)
{
    DrawnGroup *last = NULL;
    for (size_t i = 0; i < set->count; i++) {
        DrawnGroup *group = &groups[split_group(split, set->rows[i])];
        if (!group->owns_class && (!last || group->first_row > last->first_row))
            last = group;
    }
    if (last)
        last->held = true;
}

/* Gives back the last groups that were drawn, until at most so many are held out. */
static void limit_groups(DrawnGroup *groups, size_t numbers, size_t most)
{
    for (size_t number = 0, held = 0; number < numbers; number++)
        groups[number].held = groups[number].held && ++held <= most;
}

uint32_t *mark_holdout(const Split *split, const RowSet *set, double share, Fault *fault)
{
    g_autofree DrawnGroup *groups = TRY_ZEROS(DrawnGroup, split->dataset_rows, fault);
    uint32_t *side = groups ? TRY_ARRAY(uint32_t, set->count, fault) : NULL;
    if (!side)
        return NULL;
    size_t count = survey_groups(split, set, groups), picked = 0;
    for (size_t turn = 0; turn < set->classes; turn++)
        picked += pick_groups(split, set, share, turn, groups);
    if (!picked)
        pick_last_group(split, set, groups);
    if (picked > 1 && count > split->least_kept)
        limit_groups(groups, split->dataset_rows, count - split->least_kept);
    for (size_t i = 0; i < set->count; i++)
        side[i] = groups[split_group(split, set->rows[i])].held ? SIDE_HELD : SIDE_TRAINED;
    return side;
}
