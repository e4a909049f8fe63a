#include "core/solver/smo/working_set.h"

#include <string.h>

#include "accel/sizes.h"
#include "accel/specialised.h"
#include "core/base/memory.h"
#include "core/solver/smo/grades.h"

enum {
    RISE,
    FALL
};

enum {
    RESTING_SAMPLE = 256 /* rows */
};

/* A member's claim to stay. Free ones go on up, by how far they moved. */
enum {
    SET_ASIDE_GRADE,
    STALE_GRADE,
    FRESH_GRADE,
    FREE_GRADE,
};

/* A variable that has stayed once must move so many times as far as a fresh one to stay again. */
static const double STALE_HANDICAP = 2;

static const AccelDual *dual_of(const WorkingSet *set)
{
    return &set->active->dual->variables;
}

bool working_set_init(WorkingSet *set, const ActiveRows *active, Fault *fault)
{
    const AccelDual *dual = &active->dual->variables;
    set->active = active;
    set->place = NEW_ARRAY(uint32_t, dual->rows);
    set->member = NEW_ARRAY(bool, dual->halves * dual->rows);
    bool ok = set->place && set->member;
    for (size_t group = 0; group < dual_groups(dual); group++) {
        Side *sides = set->sides[group];
        sides[RISE].bar = NEW_ARRAY(double, dual->rows);
        sides[FALL].bar = NEW_ARRAY(double, dual->rows);
        ok = ok && sides[RISE].bar && sides[FALL].bar;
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
    free(set->member);
}

static inline double bar_of(const AccelDual *dual, size_t variable, size_t group, size_t direction)
{
    double beta = dual->beta[variable];
    bool movable = direction == RISE ? beta < dual->upper[variable] : beta > dual->lower[variable];
    double bar = direction == RISE ? -dual->target[variable] : dual->target[variable];
    return bar + infinite_unless(movable & (dual_group(dual, variable) == group));
}

static inline size_t best_variable(const AccelDual *dual, size_t position, size_t group,
                                   size_t direction)
{
    size_t other = dual->rows + position;
    bool second = dual->halves == 2 &&
                  bar_of(dual, other, group, direction) < bar_of(dual, position, group, direction);
    return second ? other : position;
}

SPECIALISED void set_bars(WorkingSet *set, const AccelDual *dual, size_t position, size_t place)
{
    for (size_t group = 0; group < dual_groups(dual); group++) {
        UNROLLED
        for (size_t direction = RISE; direction <= FALL; direction++) {
            double bar = bar_of(dual, position, group, direction);
            double other =
                dual->halves == 2 ? bar_of(dual, dual->rows + position, group, direction) : bar;
            set->sides[group][direction].bar[place] = other < bar ? other : bar;
        }
    }
}

void working_set_note(WorkingSet *set, size_t position)
{
    set_bars(set, dual_of(set), position, set->place[position]);
}

void working_set_follow(WorkingSet *set)
{
    set->heat_rows = divide_up(set->active->count, MOST_HEATS);
    set->stretches = divide_up(set->active->count, set->heat_rows * STRETCH_HEATS);
    for (set->number_mask = 0; set->number_mask + 1 < set->heat_rows;)
        set->number_mask = 2 * set->number_mask + 1;
#pragma omp parallel for num_threads(active_threads(set->active))
    for (size_t a = 0; a < set->active->count; a++) {
        set->place[set->active->order[a]] = a;
        set_bars(set, dual_of(set), set->active->order[a], a);
    }
}

static inline uint64_t bits_of(double key)
{
    uint64_t bits;
    memcpy(&bits, &key, sizeof bits);
    return bits;
}

/* An infinite key may become NaN, which wins no comparison either. */
static inline double with_number(double key, uint64_t mask, uint64_t number)
{
    uint64_t bits = (bits_of(key) & ~mask) | number;
    memcpy(&key, &bits, sizeof key);
    return key;
}

static size_t winner_place(const WorkingSet *set, const Side *side, size_t heat)
{
    size_t number = bits_of(side->key[heat]) & set->number_mask;
    return (heat / STRETCH_HEATS * set->heat_rows + number) * STRETCH_HEATS + heat % STRETCH_HEATS;
}

static size_t heat_of(const WorkingSet *set, uint32_t place)
{
    return place / (uint32_t)(set->heat_rows * STRETCH_HEATS) * STRETCH_HEATS +
           place % STRETCH_HEATS;
}

static double largest_key(const Side *side, size_t stretch)
{
    double top = -INFINITY;
#pragma omp simd reduction(max : top)
    for (size_t h = stretch * STRETCH_HEATS; h < (stretch + 1) * STRETCH_HEATS; h++)
        top = side->key[h] > top ? side->key[h] : top;
    return top;
}

/* Decides a stretch's heats for both sides. Returns zero, or NaN if an f is not finite. */
static double run_heats(const WorkingSet *set, Side *sides, size_t stretch)
{
    double rising[STRETCH_HEATS], falling[STRETCH_HEATS], poison[STRETCH_HEATS] = {0}, sum = 0;
    for (size_t h = 0; h < STRETCH_HEATS; h++)
        rising[h] = falling[h] = -INFINITY;
    size_t first = stretch * set->heat_rows * STRETCH_HEATS, rows = set->active->count;
    for (uint64_t number = 0; number < set->heat_rows && first < rows;
         number++, first += STRETCH_HEATS) {
        const double *f = set->active->f + first;
        const double *rise_bar = sides[RISE].bar + first, *fall_bar = sides[FALL].bar + first;
        for (size_t h = 0, end = smaller(STRETCH_HEATS, rows - first); h < end; h++) {
            double rise = with_number(-f[h] - rise_bar[h], set->number_mask, number);
            double fall = with_number(f[h] - fall_bar[h], set->number_mask, number);
            rising[h] = rise > rising[h] ? rise : rising[h];
            falling[h] = fall > falling[h] ? fall : falling[h];
            poison[h] += 0 * f[h];
        }
    }
    memcpy(sides[RISE].key + stretch * STRETCH_HEATS, rising, sizeof rising);
    memcpy(sides[FALL].key + stretch * STRETCH_HEATS, falling, sizeof falling);
#pragma omp simd reduction(+ : sum)
    for (size_t h = 0; h < STRETCH_HEATS; h++)
        sum += poison[h];
    return sum;
}

double working_set_gap(WorkingSet *set)
{
    double gap = 0, poison = 0;
    for (size_t group = 0; group < dual_groups(dual_of(set)); group++) {
        Side *sides = set->sides[group];
        double rise_top = -INFINITY, fall_top = -INFINITY;
        // clang-format off
#pragma omp parallel for num_threads(active_threads(set->active)) \
    reduction(max : rise_top, fall_top) reduction(+ : poison)
        // clang-format on
        for (size_t stretch = 0; stretch < set->stretches; stretch++) {
            poison += run_heats(set, sides, stretch);
            rise_top = fmax(rise_top, largest_key(&sides[RISE], stretch));
            fall_top = fmax(fall_top, largest_key(&sides[FALL], stretch));
        }
        sides[RISE].top = rise_top;
        sides[FALL].top = fall_top;
        gap = fmax(gap, rise_top + fall_top);
    }
    return gap + poison;
}

GradientRange working_set_range(const WorkingSet *set, size_t group)
{
    return (GradientRange){-set->sides[group][RISE].top, set->sides[group][FALL].top};
}

static void admit(WorkingSet *set, size_t variable)
{
    if (!set->member[variable])
        set->variable[set->count++] = variable;
    set->member[variable] = true;
}

static bool is_active(const WorkingSet *set, size_t variable)
{
    size_t position = dual_position(dual_of(set), variable), place = set->place[position];
    return place < set->active->count && set->active->order[place] == position;
}

/* Keeps up to `most` members: the free ones that moved most, and then the newest at a bound. */
static void retire(WorkingSet *set, size_t most)
{
    uint32_t last[LOCAL_MOST], kept[LOCAL_MOST];
    uint8_t grade[LOCAL_MOST];
    size_t count = set->count;
    double farthest = 0;
    for (size_t m = 0; m < count; m++)
        farthest = set->moved[m] > farthest ? set->moved[m] : farthest;
#pragma omp parallel for num_threads(scattered_threads(set->active))
    for (size_t m = 0; m < count; m++) {
        size_t v = last[m] = set->variable[m];
        bool fresh = m >= set->fresh;
        double share =
            set->moved[m] > 0 ? set->moved[m] / farthest / (fresh ? 1 : STALE_HANDICAP) : 0;
        if (dual_is_free(dual_of(set), v))
            grade[m] = FREE_GRADE + (int)((TOP_GRADE - FREE_GRADE) * sqrt(share));
        else
            grade[m] = !is_active(set, v) ? SET_ASIDE_GRADE : fresh ? FRESH_GRADE : STALE_GRADE;
        set->member[v] = false;
    }
    set->count = 0;
    for (size_t k = 0, keeping = pick_by_grade(grade, count, most, kept); k < keeping; k++)
        admit(set, last[kept[k]]);
    set->fresh = set->count;
}

/* Violations are graded from 0, for none, up to the gap. Members need no choosing. */
static void admit_best(WorkingSet *set, size_t group, size_t direction, size_t wanted)
{
    const AccelDual *dual = dual_of(set);
    const Side *side = &set->sides[group][direction];
    double opposite_top = set->sides[group][!direction].top;
    double scale = (TOP_GRADE - 0.5) / (side->top + opposite_top);
    uint8_t grade[MOST_HEATS];
    size_t heats = set->stretches * STRETCH_HEATS;
#pragma omp simd
    for (size_t h = 0; h < heats; h++) {
        float share = (float)((side->key[h] + opposite_top) * scale + 1);
        grade[h] = (int32_t)(share > 0 ? share : 0);
    }
    for (size_t m = 0; m < set->count; m++) {
        size_t v = set->variable[m], position = dual_position(dual, v);
        size_t heat = heat_of(set, set->place[position]);
        if (winner_place(set, side, heat) == set->place[position] &&
            best_variable(dual, position, group, direction) == v)
            grade[heat] = 0;
    }

    uint32_t best[LOCAL_MOST];
    for (size_t k = 0, found = pick_by_grade(grade, heats, wanted, best); k < found; k++) {
        size_t position = set->active->order[winner_place(set, side, best[k])];
        admit(set, best_variable(dual, position, group, direction));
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
        for (size_t direction = RISE; direction <= FALL; direction++, sides_left--)
            if (sides[RISE].top + sides[FALL].top > 0)
                admit_best(set, group, direction, (size - set->count) / sides_left);
    }
}

double working_set_resting_share(const WorkingSet *set)
{
    size_t stride = (set->active->count / RESTING_SAMPLE) | 1, resting = 0;
#pragma omp parallel for num_threads(scattered_threads(set->active)) reduction(+ : resting)
    for (size_t a = 0; a < set->active->count; a += stride) {
        bool rests = true;
        for (size_t group = 0; group < dual_groups(dual_of(set)); group++) {
            const Side *sides = set->sides[group];
            rests &= (-set->active->f[a] - sides[RISE].bar[a] + sides[FALL].top < 0) &
                     (set->active->f[a] - sides[FALL].bar[a] + sides[RISE].top < 0);
        }
        resting += rests;
    }
    return (double)resting / (double)divide_up(set->active->count, stride);
}
