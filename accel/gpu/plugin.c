/* The table that both GPU plug-ins export. The entries that a batch's members call hold the
 * device's lock. */
#include "accel/gpu/batch.h"
#include "accel/gpu/plan.h"
#include "accel/gpu/round.h"
#include "accel/gpu/sweep.h"

extern const AccelAnalytics GPU_ANALYTICS;

typedef struct {
    pthread_mutex_t *mutex;
} Hold;

static Hold lock(AccelDevice *device)
{
    pthread_mutex_lock(&device->lock);
    return (Hold){&device->lock};
}

static void unlock(const Hold *hold)
{
    pthread_mutex_unlock(hold->mutex);
}

/* Until the end of the function. */
#define HOLD(device) __attribute__((cleanup(unlock))) Hold hold = lock(device)

static AccelData *load(AccelDevice *device, const AccelMatrix *x, const AccelKernel *kernel,
                       AccelPrecision precision, AccelError *error)
{
    HOLD(device);
    return data_load(device, x, kernel, precision, error);
}

static AccelProblem *open_problem(AccelData *data, const uint32_t *rows, size_t count,
                                  AccelError *error)
{
    HOLD(data->device);
    return problem_new(data, rows, count, error);
}

static void release(AccelProblem *problem)
{
    HOLD(problem->data->device);
    smo_end(problem);
    problem_free(problem);
}

static bool activate(AccelProblem *problem, const uint32_t *positions, size_t count,
                     AccelError *error)
{
    HOLD(problem->data->device);
    return problem_activate(problem, positions, count, error);
}

static bool read_sums(AccelProblem *problem, double *f, AccelError *error)
{
    HOLD(problem->data->device);
    return problem_read(problem, f, error);
}

static bool rows(AccelProblem *problem, const uint32_t *vectors, size_t count, void *out,
                 size_t stride, AccelError *error)
{
    HOLD(problem->data->device);
    return sweep_rows(problem, vectors, count, out, stride, error);
}

static bool apply(AccelProblem *problem, const uint32_t *vectors, const double *coef, size_t count,
                  AccelError *error)
{
    HOLD(problem->data->device);
    return sweep_apply(problem, vectors, coef, count, error);
}

static bool begin(AccelProblem *problem, const AccelDual *dual, AccelError *error)
{
    HOLD(problem->data->device);
    return smo_begin(problem, dual, error);
}

static bool run_round(AccelProblem *problem, double tolerance, AccelRound *round, AccelError *error)
{
    HOLD(problem->data->device);
    return round_run(problem, tolerance, round, error);
}

static bool read_beta(AccelProblem *problem, double *beta, AccelError *error)
{
    HOLD(problem->data->device);
    return smo_read(problem, beta, error);
}

static void join(AccelDevice *device)
{
    HOLD(device);
    batch_join(device);
}

static void leave(AccelDevice *device)
{
    HOLD(device);
    batch_leave(device);
}

static void report_usage(AccelDevice *device, AccelUsage *usage)
{
    HOLD(device);
    *usage = device->usage;
    usage->allocations = device->budget.allocations;
}

static const AccelSmo SMO = {begin, run_round, read_beta, plan_batch_size, join, leave};

__attribute__((visibility("default"))) const AccelPlugin accel_plugin = {
    .version = ACCEL_VERSION,
    .probe = device_probe,
    .open = device_open,
    .close = device_close,
    .load = load,
    .unload = data_unload,
    .problem = open_problem,
    .release = release,
    .activate = activate,
    .read = read_sums,
    .rows = rows,
    .apply = apply,
    .change_kernel = data_change_kernel,
    .weigh = sweep_weigh,
    .usage = report_usage,
    .smo = &SMO,
    .analytics = &GPU_ANALYTICS,
};
