/* The table that both GPU plug-ins export. */
#include "accel/gpu/smo.h"

extern const AccelAnalytics GPU_ANALYTICS;

const char *const KERNEL_NAMES[KERNEL_COUNT] = {
#define KERNEL(id, name) [id] = (name),
#include "accel/gpu/kernels/names.def"
};

static void release(AccelProblem *problem)
{
    smo_end(problem);
    problem_free(problem);
}

__attribute__((visibility("default"))) const AccelPlugin accel_plugin = {
    .version = ACCEL_VERSION,
    .probe = device_probe,
    .open = device_open,
    .close = device_close,
    .load = data_load,
    .unload = data_unload,
    .problem = problem_new,
    .release = release,
    .activate = problem_activate,
    .read = problem_read,
    .rows = problem_rows,
    .apply = problem_apply,
    .smo = &GPU_SMO,
    .analytics = &GPU_ANALYTICS,
};
