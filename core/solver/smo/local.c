/* Compiled for each instruction set and precision.
 *
 * A step is two passes without a branch. Each finds a maximum and its place at once, because the
 * place rides in the lowest bits of the value. Gradients are centred and counted in gaps, so those
 * bits, and float32's rounding, are small beside the differences that matter. */
#include "core/solver/smo/local.h"

#include <math.h>
#include <string.h>

#include "accel/simd/simd.h"
#include "accel/sizes.h"

/* Added to the key of a variable that cannot move that way. */
#define BARRED ((real)-1e30)
/* No gradient may be so many gaps away that it outweighs the bar. */
#define FARTHEST 1e12
/* Stands in for a curvature that is not positive; less, if all kernel values are tiny. */
#define FLAT 1e-12

/* Steps among variables that have all moved before zigzag, and arrive sooner if each goes too far.
 */
static const double OVER_RELAXATION = 1.4;
/* The polish ends at this share of the goal, or after a step for each of its variables. */
static const double POLISH_GOAL_SHARE = 0.1;

typedef union {
    real at[LOCAL_MOST];
    Vec vec[LOCAL_MOST / LANES];
} Column;

typedef struct {
    LocalProblem *problem;
    size_t vecs;
    real flat;
    Column g, diagonal;
    Column rise_bar[2], fall_bar[2]; /* by group: 0 or BARRED */
} State;

typedef struct {
    size_t rising, falling;
    real gain;
} StepPair;

static inline Vec with_place(Vec key, Bits place)
{
    return (Vec)(((Bits)key & -LOCAL_MOST) | place);
}

static inline size_t place_in(real key)
{
    real_bits bits;
    memcpy(&bits, &key, sizeof bits);
    return bits & (LOCAL_MOST - 1);
}

static inline const real *kernel_row(const State *state, size_t i)
{
    return (const real *)state->problem->block + i * state->problem->stride;
}

static inline void set_bars(State *state, size_t i)
{
    const LocalProblem *problem = state->problem;
    size_t group = problem->group[i];
    static const real BAR_UNLESS[] = {BARRED, 0};
    state->rise_bar[group].at[i] = BAR_UNLESS[problem->beta[i] < problem->upper[i]];
    state->fall_bar[group].at[i] = BAR_UNLESS[problem->beta[i] > problem->lower[i]];
}

static void begin(State *state)
{
    const LocalProblem *problem = state->problem;
    for (size_t k = 0; k < state->vecs; k++)
        for (size_t group = 0; group < problem->groups; group++)
            state->rise_bar[group].vec[k] = state->fall_bar[group].vec[k] = vec_all(BARRED);

    double centre[] = {INFINITY, INFINITY};
    for (size_t i = 0; i < problem->count; i++)
        if (problem->beta[i] < problem->upper[i] &&
            problem->gradient[i] < centre[problem->group[i]])
            centre[problem->group[i]] = problem->gradient[i];
    real largest = 0;
    for (size_t i = 0; i < problem->count; i++) {
        double g = (problem->gradient[i] - centre[problem->group[i]]) / problem->gap - 0.5;
        state->g.at[i] = g < -FARTHEST ? -FARTHEST : g > FARTHEST ? FARTHEST : g;
        state->diagonal.at[i] = kernel_row(state, i)[i];
        largest = state->diagonal.at[i] > largest ? state->diagonal.at[i] : largest;
        set_bars(state, i);
    }
    state->flat = fmax(FLAT * fmin(largest, 1), BY_PRECISION(1e-30, 1e-280));
}

/* The variable of a group with the lowest gradient that can rise, as a key. With `moving`, first
 * follows the pair's step. */
SPECIALISED real best_riser(State *state, size_t group, bool moving, StepPair pair, real step)
{
    const Vec *up = (const Vec *)kernel_row(state, pair.rising);
    const Vec *down = (const Vec *)kernel_row(state, pair.falling);
    Vec best = vec_all(BARRED);
    Bits place = lane_numbers();
    for (size_t k = 0, vecs = state->vecs; k < vecs; k++, place += LANES) {
        Vec g = state->g.vec[k];
        if (moving)
            state->g.vec[k] = g += step * (up[k] - down[k]);
        best = vec_max(best, with_place(state->rise_bar[group].vec[k] - g, place));
    }
    return vec_largest(best);
}

/* The partner whose step would lower the objective most. Widens `gap` to this group's. */
static inline StepPair best_partner(const State *state, size_t group, size_t i, real *gap)
{
    const Vec *row = (const Vec *)kernel_row(state, i);
    real g = state->g.at[i], diagonal = state->diagonal.at[i];
    Vec best = vec_all(0), steepest = vec_all(0);
    Bits place = lane_numbers();
    for (size_t k = 0, vecs = state->vecs; k < vecs; k++, place += LANES) {
        Vec slope = vec_max(state->g.vec[k] + state->fall_bar[group].vec[k] - g, vec_all(0));
        Vec curvature =
            vec_max(state->diagonal.vec[k] + diagonal - 2 * row[k], vec_all(state->flat));
        steepest = vec_max(steepest, slope);
        best = vec_max(best, with_place(slope * slope * vec_reciprocal(curvature), place));
    }
    real slope = vec_largest(steepest), gain = vec_largest(best);
    *gap = slope > *gap ? slope : *gap;
    return (StepPair){i, place_in(gain), slope > 0 ? gain : 0};
}

/* Returns how far the pair moved. */
static inline double take_step(State *state, StepPair pair, double relaxation)
{
    LocalProblem *problem = state->problem;
    size_t i = pair.rising, j = pair.falling;
    double curvature =
        (double)state->diagonal.at[i] + state->diagonal.at[j] - 2.0 * kernel_row(state, i)[j];
    double step = (state->g.at[j] - state->g.at[i]) * problem->gap * relaxation;
    step /= curvature > state->flat ? curvature : state->flat;

    double headroom = problem->upper[i] - problem->beta[i];
    double depth = problem->beta[j] - problem->lower[j];
    step = step < headroom ? step : headroom;
    step = step < depth ? step : depth;
    if (!(step > 0))
        return 0;
    problem->beta[i] = step == headroom ? problem->upper[i] : problem->beta[i] + step;
    problem->beta[j] = step == depth ? problem->lower[j] : problem->beta[j] - step;
    set_bars(state, i);
    set_bars(state, j);
    return step;
}

/* Returns how many steps it took. Those after the `plain_steps` are over-relaxed. */
static uint64_t descend(State *state, double goal, uint64_t plain_steps, uint64_t most_steps)
{
    const LocalProblem *problem = state->problem;
    const double per_gap = 1 / problem->gap;
    StepPair last = {0};
    real riser = best_riser(state, 0, false, last, 0);
    for (uint64_t steps = 0; steps < most_steps; steps++) {
        StepPair best = {0};
        real gap = 0;
        for (size_t group = 0; group < problem->groups; group++) {
            if (group > 0)
                riser = best_riser(state, group, false, last, 0);
            if (!(riser > BARRED / 2) || place_in(riser) >= problem->count)
                continue;
            StepPair pair = best_partner(state, group, place_in(riser), &gap);
            if (pair.gain > best.gain && pair.falling < problem->count)
                best = pair;
        }
        double relaxation = steps < plain_steps ? 1 : OVER_RELAXATION;
        double step =
            best.gain > 0 && gap >= goal * per_gap ? take_step(state, best, relaxation) : 0;
        if (step == 0)
            return steps;
        last = best;
        riser = best_riser(state, 0, true, last, (real)(step * per_gap));
    }
    return most_steps;
}

/* A step moves at most two more variables. Returns how many steps it took. */
static uint64_t fill_last_pass(State *state, uint64_t most_steps)
{
    const LocalProblem *problem = state->problem;
    uint64_t steps = 0;
    for (uint64_t more = 1; more > 0; steps += more) {
        size_t moved = 0;
        for (size_t i = 0; i < problem->count; i++)
            moved += problem->beta[i] != problem->start[i];
        size_t room = divide_up(moved, problem->pass_vectors) * problem->pass_vectors - moved;
        more = descend(state, POLISH_GOAL_SHARE * problem->goal, room,
                       smaller(room / 2, most_steps - steps));
    }
    return steps;
}

/* Returns how many variables are left. */
static size_t bar_unmoved(State *state)
{
    const LocalProblem *problem = state->problem;
    size_t moved = 0;
    for (size_t i = 0; i < problem->count; i++) {
        size_t group = problem->group[i];
        if (problem->beta[i] == problem->start[i])
            state->rise_bar[group].at[i] = state->fall_bar[group].at[i] = BARRED;
        else
            moved++;
    }
    return moved;
}

uint64_t VARIANT(LocalProblem *problem)
{
    State state = {problem, .vecs = divide_up(problem->count, LANES)};
    begin(&state);
    uint64_t steps = descend(&state, problem->goal, problem->count, problem->most_steps);
    if (problem->pass_vectors)
        steps += fill_last_pass(&state, problem->most_steps - steps);
    if (!problem->polish)
        return steps;
    uint64_t most = smaller(bar_unmoved(&state), problem->most_steps - steps);
    return steps + descend(&state, POLISH_GOAL_SHARE * problem->goal, 0, most);
}
