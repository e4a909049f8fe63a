#include "accel/gpu/smo.h"
#include "accel/gpu/row_cache.h"
#include "accel/gpu/working_set.h"
#include "accel/host_memory.h"

#include <math.h>
#include <string.h>

enum {
    MAX_BUCKETS = 4 * SET,
    MAX_ITERATIONS = 16 * SET, /* a round's: keeps it short of a display driver's watchdog */
};

static const uint64_t MAX_CACHE = (uint64_t)8 << 30;

struct Smo {
    DualShape shape;
    uint64_t activations; /* the problem's, when `active` was brought up to date */
    bool *active;         /* by position */
    bool *marks;          /* by variable */
    Shortlists shortlists;
    WorkingSet set;
    Solution solution;
    RowCache *cache;
    uint32_t cache_lines;

    struct {
        Buffer dual;
        Buffer nominees;
        Buffer shortlists;
        Buffer block;
        Buffer solution;
        Buffer cache; /* a line has a value for each position, valid for the active ones */
    } device;
};

void smo_end(AccelProblem *problem)
{
    AccelDevice *device = problem->data->device;
    Smo *smo = problem->smo;
    if (!smo)
        return;
    buffer_free(device, &smo->device.dual);
    buffer_free(device, &smo->device.nominees);
    buffer_free(device, &smo->device.shortlists);
    buffer_free(device, &smo->device.block);
    buffer_free(device, &smo->device.solution);
    buffer_free(device, &smo->device.cache);
    row_cache_free(smo->cache);
    free(smo->active);
    free(smo->marks);
    free(smo);
    problem->smo = NULL;
}

static bool send_dual(AccelDevice *device, Smo *smo, const AccelDual *dual, AccelError *error)
{
    const double *arrays[DUAL_ARRAYS] = {
        [DUAL_BETA] = dual->beta,
        [DUAL_TARGET] = dual->target,
        [DUAL_LOWER] = dual->lower,
        [DUAL_UPPER] = dual->upper,
    };
    size_t bytes = smo->shape.variables * sizeof(double);
    bool sent = buffer_new(device, &smo->device.dual, DUAL_ARRAYS * bytes, error);
    for (size_t a = 0; sent && a < DUAL_ARRAYS; a++)
        sent = buffer_write(device, smo->device.dual, a * bytes, arrays[a], bytes, error);
    return sent;
}

static bool allocate_workspace(const AccelData *data, Smo *smo, AccelError *error)
{
    AccelDevice *device = data->device;
    size_t variables = smo->shape.variables, members = smaller(variables, SET);
    size_t rank_bytes = smo->shortlists.count * sizeof(Nominee);
    smo->active = host_new(smo->shape.rows, sizeof(bool), error);
    smo->marks = host_new(variables, sizeof(bool), error);
    return smo->active && smo->marks &&
           buffer_new(device, &smo->device.nominees, smaller(variables, MAX_BUCKETS) * rank_bytes,
                      error) &&
           buffer_new(device, &smo->device.shortlists, members * rank_bytes, error) &&
           buffer_new(device, &smo->device.block, members * members * data->real_size, error) &&
           buffer_new(device, &smo->device.solution, sizeof(Solution), error) &&
           buffer_zero(device, smo->device.solution, error);
}

/* Another program may have taken memory since the budget was set, and a smaller cache will do. */
static bool allocate_cache(const AccelData *data, Smo *smo, AccelError *error)
{
    size_t rows = larger(smo->shape.rows, 1), line = rows * data->real_size;
    size_t lines = larger(smaller(device_share(data->device, MAX_CACHE, 2) / line, rows), 1);
    while (!buffer_new(data->device, &smo->device.cache, lines * line, error)) {
        lines /= 2;
        if (!lines || error->status != ACCEL_TOO_LARGE)
            return false;
    }
    smo->cache_lines = lines;
    smo->cache = row_cache_new(rows, lines, error);
    return smo->cache;
}

static bool smo_begin(AccelProblem *problem, const AccelDual *dual, AccelError *error)
{
    smo_end(problem);
    size_t variables = dual->rows * dual->halves;
    if (variables > INT32_MAX)
        return accel_fail(error, ACCEL_TOO_LARGE, "%zu variables are over a GPU's limit of %d",
                          variables, INT32_MAX);
    Smo *smo = problem->smo = host_new(1, sizeof *smo, error);
    if (!smo)
        return false;
    smo->shape = (DualShape){dual->rows, variables, .sums = dual->two_sums ? 2 : 1};
    smo->shortlists.count = 2 * smo->shape.sums;
    return send_dual(problem->data->device, smo, dual, error) &&
           allocate_workspace(problem->data, smo, error) &&
           allocate_cache(problem->data, smo, error);
}

static uint32_t position_of(const Smo *smo, Entry member)
{
    return member.place % smo->shape.rows;
}

/* Cached rows outlive shrinking, but have no values for a row that has come back. */
static void follow_activation(const AccelProblem *problem, Smo *smo)
{
    if (smo->activations == problem->activations)
        return;
    smo->activations = problem->activations;
    smo->shape.active = problem->active_count;

    bool grown = false;
    for (size_t a = 0; a < problem->active_count; a++)
        grown |= !smo->active[problem->active[a].place];
    if (grown)
        row_cache_clear(smo->cache);

    memset(smo->active, false, smo->shape.rows);
    for (size_t a = 0; a < problem->active_count; a++)
        smo->active[problem->active[a].place] = true;
    for (size_t m = 0; m < smo->set.count; m++)
        if (!smo->active[position_of(smo, smo->set.members[m])])
            smo->set.standing[m] = STANDING_INACTIVE;
}

static bool fetch_shortlists(const AccelProblem *problem, Smo *smo, AccelError *error)
{
    Shortlists *lists = &smo->shortlists;
    size_t candidates = smo->shape.variables / smo->shape.rows * smo->shape.active;
    lists->length = smaller(candidates, SET);
    ChooseArgs args = {smo->shape, smaller(candidates, MAX_BUCKETS), lists->length};
    uint32_t groups = divide_up(args.buckets, GROUP);

    Launch nominate = {KERNEL_NOMINATE,
                       groups,
                       lists->count,
                       &args,
                       sizeof args,
                       .buffers = {problem->targets.memory, problem->f.memory,
                                   smo->device.dual.memory, smo->device.nominees.memory}};
    Launch shortlist = {
        KERNEL_SHORTLIST, groups,
        lists->count,     &args,
        sizeof args,      .buffers = {smo->device.nominees.memory, smo->device.shortlists.memory}};
    return data_launch(problem->data, &nominate, error) &&
           data_launch(problem->data, &shortlist, error) &&
           buffer_read(problem->data->device, smo->device.shortlists, lists->nominees,
                       lists->count * lists->length * sizeof(Nominee), error);
}

static double measure_gap(const Shortlists *lists, double middle[2])
{
    double gap = -INFINITY;
    for (size_t sum = 0; sum < lists->count / 2; sum++) {
        double lowest = -lists->nominees[2 * sum * lists->length].score;
        double highest = lists->nominees[(2 * sum + 1) * lists->length].score;
        gap = fmax(gap, highest - lowest);
        middle[sum] = isfinite(highest - lowest) ? lowest + (highest - lowest) / 2 : 0;
    }
    return gap;
}

static bool solve_set(const AccelProblem *problem, Smo *smo, SolveArgs args, AccelError *error)
{
    AccelDevice *device = problem->data->device;
    WorkingSet *set = &smo->set;
    Patch block = {.stride = set->count, .vectors = set->count, .targets = set->count};
    Launch solve = {KERNEL_SOLVE,
                    1,
                    1,
                    &args,
                    sizeof args,
                    .buffers = {device->vectors.memory, smo->device.block.memory, problem->f.memory,
                                smo->device.dual.memory, smo->device.solution.memory}};
    if (!buffer_write(device, device->vectors, 0, set->members, set->count * sizeof(Entry),
                      error) ||
        !data_compute(problem->data, block, device->vectors, device->vectors, smo->device.block,
                      error) ||
        !data_launch(problem->data, &solve, error) ||
        !buffer_read(device, smo->device.solution, &smo->solution, sizeof(Solution), error))
        return false;
    memcpy(set->standing, smo->solution.standing, sizeof set->standing);
    return true;
}

/* Changed members whose kernel rows fit in the cache together. Their places are cache lines. */
typedef struct {
    size_t count;
    size_t missing;
    Entry vectors[2 * SET]; /* all of them, in order; from SET on, those not yet in the cache */
    double coef[SET];
} Update;

/* Takes members from `m` on, and returns the first that is left. */
static size_t plan_update(Smo *smo, size_t m, Update *update)
{
    update->count = update->missing = 0;
    for (; m < smo->set.count && update->count < smo->cache_lines; m++) {
        if (smo->solution.change[m] == 0)
            continue;
        Entry vector = smo->set.members[m];
        if (!row_cache_claim(smo->cache, position_of(smo, vector), &vector.place))
            update->vectors[SET + update->missing++] = vector;
        update->vectors[update->count] = vector;
        update->coef[update->count++] = smo->solution.change[m];
    }
    return m;
}

static bool run_update(AccelProblem *problem, const Update *update, AccelError *error)
{
    AccelDevice *device = problem->data->device;
    const Smo *smo = problem->smo;
    Patch all = {.stride = smo->shape.rows,
                 .vectors = update->count,
                 .targets = smo->shape.active,
                 .placed = true};
    Patch missing = all;
    missing.first_vector = SET;
    missing.vectors = update->missing;
    return buffer_write(device, device->vectors, 0, update->vectors, sizeof update->vectors,
                        error) &&
           buffer_write(device, device->coef, 0, update->coef, update->count * sizeof(double),
                        error) &&
           data_compute(problem->data, missing, device->vectors, problem->targets,
                        smo->device.cache, error) &&
           problem_accumulate(problem, all, smo->device.cache, error);
}

static bool update_gradient(AccelProblem *problem, AccelRound *round, AccelError *error)
{
    Smo *smo = problem->smo;
    Update update = {0};
    for (size_t m = 0; m < smo->set.count;) {
        m = plan_update(smo, m, &update);
        if (update.count && !run_update(problem, &update, error))
            return false;
        round->kernel_evaluations += update.missing * smo->shape.active;
    }
    return true;
}

static bool smo_round(AccelProblem *problem, double tolerance, AccelRound *round, AccelError *error)
{
    Smo *smo = problem->smo;
    *round = (AccelRound){.gap = -INFINITY};
    if (!problem->active_count)
        return true;
    follow_activation(problem, smo);
    if (!fetch_shortlists(problem, smo, error))
        return false;

    SolveArgs args = {.shape = smo->shape, .max_iterations = MAX_ITERATIONS};
    round->gap = measure_gap(&smo->shortlists, args.middle);
    if (round->gap < tolerance || !isfinite(round->gap))
        return true;

    /* Solving a set closely is wasted while the other variables are far from their optimum. */
    args.tolerance = fmax(round->gap / 10, tolerance / 2);
    working_set_renew(&smo->set, &smo->shortlists, smo->marks);
    args.members = smo->set.count;
    if (!solve_set(problem, smo, args, error))
        return false;
    round->iterations = smo->solution.iterations;
    round->kernel_evaluations = smo->set.count * smo->set.count;
    return update_gradient(problem, round, error);
}

static bool smo_read(AccelProblem *problem, double *beta, AccelError *error)
{
    _Static_assert(DUAL_BETA == 0, "beta heads the buffer");
    return buffer_read(problem->data->device, problem->smo->device.dual, beta,
                       problem->smo->shape.variables * sizeof *beta, error);
}

const AccelSmo GPU_SMO = {smo_begin, smo_round, smo_read};
