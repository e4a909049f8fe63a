#include "core/solver/smo/round.h"

#include <string.h>

#include "accel/aligned.h"
#include "accel/simd/isa.h"
#include "accel/sizes.h"
#include "core/base/memory.h"
#include "core/solver/smo/momentum.h"
#include "core/solver/smo/newton_steps.h"

/* The other rows move the gradients as soon as a round ends, so a round aims only this low. The
 * fewer they are, the lower it aims. */
static const double GAP_SHARE = 0.35;
/* A set that holds every active variable aims as low as the local solver's precision allows. */
static const double WHOLE_GAP_SHARE = 0.005;
/* If it holds the whole problem in float64, a few more steps end at the optimum itself, and so the
 * order of the rows leaves no mark on the model. */
static const double EXACT_GAP_SHARE = 1e-12;
/* Under so many steps for each variable that moves, its polish included, they hinder each other so
 * little that a deeper solution of the set saves no kernel rows. */
static const double EASY_STEPS = 1.4, EASY_GAP_SHARE = 0.6;
/* The gap may jump, as after a leap, where a few steps would bring it back. To spend no rounds on
 * those alone, the goal follows a gap that rises by at most this factor in a round. */
static const double MOST_GAP_RISE = 1.1;
/* Aiming below the tolerance spares the last rounds from creeping up to it. A long fit loses more
 * by the needless steps. */
static const double TOLERANCE_SHARE = 0.25, LONG_TOLERANCE_SHARE = 0.9;

enum {
    STEPS_FOR_EACH_VARIABLE = 20,
    SET_MULTIPLE = 64,
    LEAST_SET = 256,
    USUAL_MOST_SET = 512, /* its block fits a second-level cache */
    /* In its first rounds a fit is still finding its vectors, and most of their moves are needed.
     */
    OPENING_ROUNDS = 16,
    /* After so many rounds, a fit is worth repacking for fewer resting rows. A hard one is also
     * worth a large set that holds it whole. */
    LONG_ROUNDS = 128,
    HARD_MOST_SET = 1536,
    MOST_CHEAP_ROWS = 4096,
};

static LocalSolver *const SOLVERS[ISA_COUNT][2] = {
    [ISA_PORTABLE] = {local_solve_portable_f32, local_solve_portable_f64},
#ifdef __x86_64__
    [ISA_AVX2] = {local_solve_avx2_f32, local_solve_avx2_f64},
    [ISA_AVX512] = {local_solve_avx512_f32, local_solve_avx512_f64},
#endif
};

struct HostRounds {
    ActiveRows *active;
    AccelProblem *variables; /* a position for each variable; the set's are the active ones */
    size_t count;            /* of rounds so far */
    double recent_steps;     /* for each variable that moved, on average over the last few rounds */
    double steady_gap;       /* the gap without its jumps */
    AccelKernelType kernel;
    LocalSolver *solve;
    size_t value_size;
    void *block;
    size_t block_capacity;
    WorkingSet set;
    Momentum momentum;
    LocalProblem local;
    uint32_t rows[LOCAL_MOST];
    double change[LOCAL_MOST];
};

static AccelProblem *open_variables(const ActiveRows *active, AccelData *data, Fault *fault)
{
    const Dual *dual = active->dual;
    size_t rows = dual->variables.rows, count = dual->variables.halves * rows;
    AUTO_FREE uint32_t *row_of = TRY_ARRAY(uint32_t, count, fault);
    if (!row_of)
        return NULL;
    for (size_t first = 0; first < count; first += rows)
        memcpy(row_of + first, dual->rows, rows * sizeof *row_of);
    AccelError error;
    const AccelPlugin *plugin = active->meter->plugin;
    AccelProblem *problem = plugin->problem(data, row_of, count, &error);
    if (!problem)
        fault_from_accel(fault, &error);
    else if (plugin->borrow)
        plugin->borrow(problem, active->problem);
    return problem;
}

HostRounds *host_rounds_new(ActiveRows *active, AccelData *data, AccelKernelType kernel,
                            AccelPrecision precision, Fault *fault)
{
    HostRounds *rounds = TRY_ZEROS(HostRounds, 1, fault);
    if (!rounds)
        return NULL;
    rounds->active = active;
    rounds->steady_gap = INFINITY;
    rounds->kernel = kernel;
    bool doubles = precision == ACCEL_FLOAT64;
    rounds->solve = SOLVERS[isa_chosen()][doubles];
    rounds->value_size = doubles ? sizeof(double) : sizeof(float);
    const AccelPlugin *plugin = active->meter->plugin;
    rounds->local.pass_vectors = plugin->pass_vectors ? plugin->pass_vectors(data) : 0;
    rounds->variables = open_variables(active, data, fault);
    if (!rounds->variables || !working_set_init(&rounds->set, active, fault) ||
        !momentum_init(&rounds->momentum, active, fault)) {
        host_rounds_free(rounds);
        return NULL;
    }
    return rounds;
}

void host_rounds_free(HostRounds *rounds)
{
    if (!rounds)
        return;
    if (rounds->variables)
        rounds->active->meter->plugin->release(rounds->variables);
    working_set_clear(&rounds->set);
    momentum_clear(&rounds->momentum);
    aligned_free(rounds->block);
    free(rounds);
}

void host_rounds_follow(HostRounds *rounds)
{
    working_set_follow(&rounds->set);
}

void host_rounds_restart(HostRounds *rounds)
{
    momentum_forget(&rounds->momentum);
    host_rounds_follow(rounds);
}

/* Whether the kernel rows of the variables that move are most of a round's cost. The linear kernel
 * needs none. */
static bool rows_are_dear(const HostRounds *rounds)
{
    return rounds->kernel != ACCEL_LINEAR && rounds->active->count > MOST_CHEAP_ROWS;
}

static bool is_long(const HostRounds *rounds)
{
    return rounds->count >= LONG_ROUNDS;
}

bool host_rounds_may_shrink(const HostRounds *rounds)
{
    double least = LEAST_RESTING_SHARE * (rows_are_dear(rounds) && is_long(rounds) ? 1 : 2);
    return working_set_resting_share(&rounds->set) >= least;
}

static size_t active_variables(const HostRounds *rounds)
{
    return rounds->active->count * rounds->active->dual->variables.halves;
}

/* A device that works in passes is so quick that few rounds matter more than few kernel rows. */
static bool is_easy(const HostRounds *rounds)
{
    return !rounds->local.pass_vectors && rows_are_dear(rounds) &&
           rounds->recent_steps < EASY_STEPS;
}

/* A larger set needs fewer rounds, but its block and its steps cost more. */
static size_t set_size(const HostRounds *rounds)
{
    if (active_variables(rounds) <= (is_long(rounds) ? HARD_MOST_SET : USUAL_MOST_SET))
        return LOCAL_MOST;
    size_t size = (size_t)(8 * sqrt((double)rounds->active->count)) / SET_MULTIPLE * SET_MULTIPLE;
    return clamp(size, LEAST_SET, USUAL_MOST_SET);
}

static void gather_set(HostRounds *rounds)
{
    const Dual *dual = rounds->active->dual;
    const AccelDual *all = &dual->variables;
    LocalProblem *local = &rounds->local;
    local->count = rounds->set.count;
    local->groups = dual_groups(all);
#pragma omp parallel for num_threads(scattered_threads(rounds->active))
    for (size_t m = 0; m < local->count; m++) {
        size_t v = rounds->set.variable[m], position = dual_position(all, v);
        rounds->rows[m] = dual->rows[position];
        local->group[m] = dual_group(all, v);
        local->gradient[m] = rounds->active->f[rounds->set.place[position]] - all->target[v];
        local->lower[m] = all->lower[v];
        local->upper[m] = all->upper[v];
        local->start[m] = local->beta[m] = all->beta[v];
    }
}

static bool fetch_block(HostRounds *rounds, Fault *fault)
{
    Meter *meter = rounds->active->meter;
    LocalProblem *local = &rounds->local;
    size_t count = local->count;
    /* An odd number of cache lines keeps a column's values out of each other's cache sets. */
    local->stride = (divide_up(count, LOCAL_PADDING) | 1) * LOCAL_PADDING;
    size_t size = count * local->stride * rounds->value_size;
    if (size > rounds->block_capacity) {
        aligned_free(rounds->block);
        rounds->block = aligned_new(size);
        rounds->block_capacity = rounds->block ? size : 0;
        if (!rounds->block)
            return fault_no_memory(fault);
        memset(rounds->block, 0, size);
    }
    local->block = rounds->block;
    meter->kernel_evaluations += count * count;

    AccelError error;
    return (meter->plugin->activate(rounds->variables, rounds->set.variable, count, &error) &&
            meter->plugin->rows(rounds->variables, rounds->rows, count, rounds->block,
                                local->stride, &error)) ||
           fault_from_accel(fault, &error);
}

static double local_goal(const HostRounds *rounds, double gap, double tolerance)
{
    const AccelDual *all = &rounds->active->dual->variables;
    size_t count = rounds->local.count;
    if (rounds->value_size == sizeof(double) && count == all->halves * all->rows)
        return EXACT_GAP_SHARE * gap;
    bool shallow = is_easy(rounds) && rounds->count >= OPENING_ROUNDS;
    double outside = 1 - (double)count / (double)active_variables(rounds);
    double share = fmax(WHOLE_GAP_SHARE, (shallow ? EASY_GAP_SHARE : GAP_SHARE) * outside);
    return fmax(share * gap,
                (is_long(rounds) ? LONG_TOLERANCE_SHARE : TOLERANCE_SHARE) * tolerance);
}

static uint64_t solve_set(HostRounds *rounds, double gap, double tolerance, uint64_t most_steps)
{
    LocalProblem *local = &rounds->local;
    uint64_t enough_steps = STEPS_FOR_EACH_VARIABLE * local->count;
    local->gap = gap;
    rounds->steady_gap =
        rows_are_dear(rounds) ? fmin(gap, MOST_GAP_RISE * rounds->steady_gap) : gap;
    local->goal = local_goal(rounds, rounds->steady_gap, tolerance);
    local->polish = rows_are_dear(rounds);
    local->most_steps = smaller(enough_steps, most_steps);

    uint64_t steps = rounds->solve(local);
    if (steps == enough_steps && rounds->value_size == sizeof(double))
        newton_steps(local);
    return steps;
}

/* Takes over the local solution, and returns how many variables it changed. */
static size_t adopt_changes(HostRounds *rounds)
{
    const AccelDual *all = &rounds->active->dual->variables;
    size_t changed = 0;
    for (size_t m = 0; m < rounds->local.count; m++) {
        size_t v = rounds->set.variable[m];
        double change = rounds->local.beta[m] - all->beta[v];
        rounds->set.moved[m] = fabs(change);
        if (change == 0)
            continue;
        all->beta[v] = rounds->local.beta[m];
        working_set_note(&rounds->set, dual_position(all, v));
        rounds->rows[changed] = rounds->rows[m];
        rounds->change[changed++] = change;
    }
    return changed;
}

bool host_round(HostRounds *rounds, double tolerance, uint64_t most_steps, AccelRound *round,
                Fault *fault)
{
    ActiveRows *active = rounds->active;
    if (!active_read(active, fault) || !momentum_follow(&rounds->momentum, &rounds->set, fault))
        return false;
    *round = (AccelRound){.gap = working_set_gap(&rounds->set)};
    if (!(round->gap >= tolerance) || most_steps == 0)
        return true;

    rounds->count++;
    working_set_choose(&rounds->set, set_size(rounds));
    gather_set(rounds);
    if (!fetch_block(rounds, fault))
        return false;

    uint64_t steps = solve_set(rounds, round->gap, tolerance, most_steps);
    size_t changed = adopt_changes(rounds);
    rounds->recent_steps += ((double)steps / (double)(changed + 1) - rounds->recent_steps) / 8;
    round->iterations = changed ? steps : 0;
    return meter_apply(active->meter, active->problem, active->count, rounds->rows, rounds->change,
                       changed, fault);
}

void host_rounds_save(const HostRounds *rounds, Snapshot *snapshot)
{
    const WorkingSet *set = &rounds->set;
    SNAPSHOT_PUT(snapshot, &rounds->count, 1);
    SNAPSHOT_PUT(snapshot, &rounds->recent_steps, 1);
    SNAPSHOT_PUT(snapshot, &set->fresh, 1);
    for (size_t m = 0; m < set->count; m++) {
        SNAPSHOT_PUT(snapshot, &set->variable[m], 1);
        SNAPSHOT_PUT(snapshot, &set->moved[m], 1);
    }
}

void host_rounds_resume(HostRounds *rounds, SnapshotReader saved)
{
    const AccelDual *dual = &rounds->active->dual->variables;
    WorkingSet *set = &rounds->set;
    SNAPSHOT_GET(&saved, &rounds->count, 1);
    SNAPSHOT_GET(&saved, &rounds->recent_steps, 1);
    SNAPSHOT_GET(&saved, &set->fresh, 1);
    for (uint32_t v; set->count < LOCAL_MOST && SNAPSHOT_GET(&saved, &v, 1);) {
        if (!SNAPSHOT_GET(&saved, &set->moved[set->count], 1) || v >= dual->halves * dual->rows ||
            set->member[v])
            break;
        set->member[v] = true;
        set->variable[set->count++] = v;
    }
    set->fresh = smaller(set->fresh, set->count);
}
