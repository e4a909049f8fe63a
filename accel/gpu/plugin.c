/* The table that both GPU plug-ins export. */
#include "accel/gpu/smo.h"

extern const AccelAnalytics GPU_ANALYTICS;

const char *const KERNEL_NAMES[KERNEL_COUNT] = {
    [KERNEL_UNPACK] = "unpack",
    [KERNEL_DENSE_ROWS] = "dense_rows",
    [KERNEL_PAINT_PANEL] = "paint_panel",
    [KERNEL_SPARSE_ROWS] = "sparse_rows",
    [KERNEL_ACCUMULATE] = "accumulate",
    [KERNEL_GATHER] = "gather",
    [KERNEL_NOMINATE] = "nominate",
    [KERNEL_SHORTLIST] = "shortlist",
    [KERNEL_SOLVE] = "solve",
    [KERNEL_RUN_MOMENTS] = "run_moments",
    [KERNEL_SORT_STEP] = "sort_step",
    [KERNEL_SORT_BLOCKS] = "sort_blocks",
    [KERNEL_PANEL_PRODUCTS] = "panel_products",
    [KERNEL_NEAREST_CENTRES] = "nearest_centres",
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
