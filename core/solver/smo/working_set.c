#include "core/solver/smo/working_set.h"

#include <string.h>

#include "core/base/memory.h"

enum {
    RISE,
    FALL
};

/* Violations are graded from 0, for none, up to the gap. Finer grades choose no better. */
enum {
    TOP_GRADE = 255
};

static const AccelDual *dual_of(const WorkingSet *set)
{
    return &set->active->dual->variables;
}

bool working_set_init(WorkingSet *set, const ActiveRows *active, Fault *fault)
{
    const AccelDual *dual = &active->dual->variables;
    *set = (WorkingSet){
        .active = active,
        .place = NEW_ARRAY(uint32_t, dual->rows),
        .grade = NEW_ARRAY(uint8_t, dual->rows),
        .member = NEW_ARRAY(bool, dual->halves * dual->rows),
    };
    bool ok = set->place && set->grade && set->member;
    for (size_t group = 0; group < dual_groups(dual); group++) {
        set->sides[group][RISE] = (Side){NEW_ARRAY(double, dual->rows), .sign = -1};
        set->sides[group][FALL] = (Side){NEW_ARRAY(double, dual->rows), .sign = 1};
        ok = ok && set->sides[group][RISE].bar && set->sides[group][FALL].bar;
    }
    return ok || fault_no_memory(fault);
}

void working_set_clear(WorkingSet *set)
{
    for (size_t group = 0; group < MOST_GROUPS; group++) {
        free(set->sides[group][RISE].bar);
        free(set->sides[group][FALL].bar);
    }
    free(set->place);
    free(set->grade);
    free(set->member);
}

static inline double bar_of(const AccelDual *dual, size_t variable, size_t group, size_t direction)
{
    double beta = dual->beta[variable];
    bool movable = direction == RISE ? beta < dual->upper[variable] : beta > dual->lower[variable];
    double bar = direction == RISE ? -dual->target[variable] : dual->target[variable];
    return movable && dual_group(dual, variable) == group ? bar : INFINITY;
}

static inline size_t best_variable(const AccelDual *dual, size_t position, size_t group,
                                   size_t direction)
{
    size_t other = dual->rows + position;
    bool second = dual->halves == 2 &&
                  bar_of(dual, other, group, direction) < bar_of(dual, position, group, direction);
    return second ? other : position;
}

void working_set_note(WorkingSet *set, size_t position)
{
    const AccelDual *dual = dual_of(set);
    for (size_t group = 0; group < dual_groups(dual); group++)
        for (size_t direction = RISE; direction <= FALL; direction++)
            set->sides[group][direction].bar[set->place[position]] =
                bar_of(dual, best_variable(dual, position, group, direction), group, direction);
}

void working_set_follow(WorkingSet *set)
{
    for (size_t a = 0; a < set->active->count; a++) {
        set->place[set->active->order[a]] = a;
        working_set_note(set, set->active->order[a]);
    }
}

double working_set_gap(WorkingSet *set)
{
    const double *f = set->active->f;
    double gap = 0, poison = 0;
    for (size_t group = 0; group < dual_groups(dual_of(set)); group++) {
        Side *sides = set->sides[group];
        const double *rise_bar = sides[RISE].bar, *fall_bar = sides[FALL].bar;
        double rise_top = -INFINITY, fall_top = -INFINITY;
#pragma omp simd reduction(max : rise_top, fall_top) reduction(+ : poison)
        for (size_t a = 0; a < set->active->count; a++) {
            double rise = -f[a] - rise_bar[a], fall = f[a] - fall_bar[a];
            rise_top = rise > rise_top ? rise : rise_top;
            fall_top = fall > fall_top ? fall : fall_top;
            poison += 0 * f[a];
        }
        sides[RISE].top = rise_top;
        sides[FALL].top = fall_top;
        gap = fmax(gap, rise_top + fall_top);
    }
    return gap + poison;
}

static void admit(WorkingSet *set, size_t variable)
{
    if (!set->member[variable])
        set->variable[set->count++] = variable;
    set->member[variable] = true;
}

static bool is_free(const AccelDual *dual, size_t v)
{
    return dual->beta[v] > dual->lower[v] && dual->beta[v] < dual->upper[v];
}

static bool is_active(const WorkingSet *set, size_t variable)
{
    size_t position = dual_position(dual_of(set), variable), place = set->place[position];
    return place < set->active->count && set->active->order[place] == position;
}

/* Keeps up to `most` members: free ones before those at a bound, and the newest first. */
static void retire(WorkingSet *set, size_t most)
{
    uint32_t last[LOCAL_MOST];
    size_t count = set->count;
    for (size_t m = 0; m < count; m++) {
        last[m] = set->variable[(m + set->fresh) % count];
        set->member[last[m]] = false;
    }
    set->count = 0;
    for (size_t m = 0; m < count && set->count < most; m++)
        if (is_free(dual_of(set), last[m]))
            admit(set, last[m]);
    for (size_t m = 0; m < count && set->count < most; m++)
        if (is_active(set, last[m]))
            admit(set, last[m]);
    set->fresh = set->count;
}

/* Members get no grade, as they need no choosing. */
static void grade_side(WorkingSet *set, size_t group, size_t direction)
{
    const Side *side = &set->sides[group][direction];
    double opposite_top = set->sides[group][!direction].top;
    const double *f = set->active->f, *bar = side->bar;
    double sign = side->sign, scale = (TOP_GRADE - 0.5) / (side->top + opposite_top);
    uint8_t *grade = set->grade;
#pragma omp simd
    for (size_t a = 0; a < set->active->count; a++) {
        float share = (float)((sign * f[a] - bar[a] + opposite_top) * scale + 1);
        grade[a] = (int32_t)(share > 0 ? share : 0);
    }
    for (size_t m = 0; m < set->count; m++) {
        size_t position = dual_position(dual_of(set), set->variable[m]);
        if (best_variable(dual_of(set), position, group, direction) == set->variable[m])
            grade[set->place[position]] = 0;
    }
}

static size_t count_from(const uint8_t *grade, size_t rows, uint8_t least)
{
    enum {
        RUN = 240
    }; /* a byte can count so many, and it is a whole number of vectors */
    size_t count = 0;
    for (size_t first = 0; first < rows; first += RUN) {
        uint8_t in_run = 0;
        for (size_t a = first; a < (first + RUN < rows ? first + RUN : rows); a++)
            in_run += grade[a] >= least;
        count += in_run;
    }
    return count;
}

/* The highest grade that more than `wanted` rows reach, or 0. */
static uint8_t find_cut(const uint8_t *grade, size_t rows, size_t wanted)
{
    uint8_t cut = 0;
    for (uint8_t bit = (TOP_GRADE + 1) / 2; bit > 0; bit /= 2)
        if (count_from(grade, rows, cut + bit) > wanted)
            cut += bit;
    return cut;
}

/* Admits every row above the cut, and fills the places that are left with rows at it, evenly
 * spaced: each such row earns places / ties of a place. */
static void admit_best(WorkingSet *set, size_t group, size_t direction, size_t wanted)
{
    const uint8_t *grade = set->grade;
    size_t rows = set->active->count;
    uint8_t cut = find_cut(grade, rows, wanted), least = cut ? cut : 1;
    size_t above = cut < TOP_GRADE ? count_from(grade, rows, cut + 1) : 0;
    size_t places = wanted - above, ties = count_from(grade, rows, cut) - above, earned = 0;
    for (size_t a = 0; a < rows; a++) {
        if (grade[a] < least)
            continue;
        if (grade[a] == cut) {
            earned += places;
            if (earned < ties)
                continue;
            earned -= ties;
        }
        admit(set, best_variable(dual_of(set), set->active->order[a], group, direction));
    }
}

static void admit_all(WorkingSet *set)
{
    const AccelDual *dual = dual_of(set);
    for (size_t half = 0; half < dual->halves; half++)
        for (size_t a = 0; a < set->active->count; a++)
            admit(set, half * dual->rows + set->active->order[a]);
}

void working_set_choose(WorkingSet *set, size_t size)
{
    const AccelDual *dual = dual_of(set);
    retire(set, size / 2);
    if (set->active->count * dual->halves <= size) {
        admit_all(set);
        return;
    }
    size_t sides_left = 2 * dual_groups(dual);
    for (size_t group = 0; group < dual_groups(dual); group++) {
        const Side *sides = set->sides[group];
        for (size_t direction = RISE; direction <= FALL; direction++, sides_left--) {
            if (!(sides[RISE].top + sides[FALL].top > 0))
                continue;
            grade_side(set, group, direction);
            admit_best(set, group, direction, (size - set->count) / sides_left);
        }
    }
}
