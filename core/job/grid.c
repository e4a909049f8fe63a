#include "core/job/grid.h"

#include <stdlib.h>

#include "core/base/compare.h"
#include "core/job/parameters.h"
#include "core/job/refusal.h"
#include "core/job/variants.h"

const char *const AXIS_NAMES[AXIS_COUNT] = {"gamma", "nu", "epsilon", "c"};

bool grid_check(JobSpec *spec, Fault *fault)
{
    bool any = false;
    for (Axis a = 0; a < AXIS_COUNT; a++) {
        GridAxis *axis = &spec->search.axis[a];
        const char *name = AXIS_NAMES[a];
        g_autofree char *where = parameter_applies_only_to(parameter_find(name), spec);
        if (spec->search.automatic)
            axis->searched =
                !where && !job_gives(spec, name) && !(spec->type == SVM_NU_SVR && a == AXIS_NU);
        if (axis->searched && where)
            return job_refuse(fault, ERR_UNUSED_PARAMETER, "search", name,
                              "\"%s\" would have no effect: it applies only to %s", name, where);
        if (axis->searched && job_gives(spec, name))
            return job_refuse(fault, ERR_UNUSED_PARAMETER, name, NULL,
                              "\"%s\" would have no effect: it is also searched", name);
        any |= axis->searched;
    }
    if (job_searches_adaptively(spec) && !spec->search.wanted)
        return job_refuse(
            fault, ERR_UNUSED_PARAMETER, "screening_tolerance", NULL,
            "\"screening_tolerance\" would have no effect: it applies only to a search");
    return any || !spec->search.wanted || spec->search.of_variant ||
           job_refuse(fault, ERR_UNUSED_PARAMETER, "search", NULL,
                      "nothing is left to search: every parameter is given");
}

double grid_round(double value)
{
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    return g_ascii_strtod(g_ascii_formatd(text, sizeof text, "%.3g", value), NULL);
}

static GridAxis geometric(double first, double ratio, size_t count, double unit)
{
    GridAxis axis = {true, count, g_new(double, count)};
    for (size_t i = 0; i < count; i++)
        axis.values[i] = grid_round(first * pow(ratio, (double)i)) * unit;
    return axis;
}

static GridAxis automatic_axis(const JobSpec *spec, Axis axis, double largest_nu, Units units)
{
    if (axis == AXIS_GAMMA)
        return KERNEL_FUNCTIONS[spec->kernel.type].shift_invariant
                   ? geometric(spec->kernel.gamma / 64, 3, 7, 1)
                   : geometric(spec->kernel.gamma / 9, 3, 3, 1);
    if (axis == AXIS_NU)
        return geometric(largest_nu / 50, 1.7, 8, 1);
    if (axis == AXIS_EPSILON)
        return geometric(0.1, 1, 1, units.epsilon);
    /* A linear model stops changing at a smaller c, and is slow to train beyond it. */
    if (spec->kernel.type == ACCEL_LINEAR)
        return geometric(0.001, sqrt(10), 9, units.c);
    return geometric(0.1, sqrt(10), svm_is_regression(spec->type) ? 6 : 9, units.c);
}

static void sort_axis(GridAxis *axis)
{
    qsort(axis->values, axis->count, sizeof *axis->values, compare_doubles);
    size_t kept = 1;
    for (size_t i = 1; i < axis->count; i++)
        if (axis->values[i] != axis->values[kept - 1])
            axis->values[kept++] = axis->values[i];
    axis->count = kept;
}

void grid_settle(JobSpec *spec, double largest_nu, Units units)
{
    for (Axis a = 0; a < AXIS_COUNT; a++) {
        GridAxis *axis = &spec->search.axis[a];
        if (axis->count)
            sort_axis(axis);
        else if (axis->searched)
            *axis = automatic_axis(spec, a, largest_nu, units);
    }
}

size_t grid_length(const Grid *grid, Axis axis)
{
    return MAX(grid->axis[axis].count, 1);
}

size_t grid_size(const Grid *grid)
{
    size_t size = 1;
    for (Axis axis = 0; axis < AXIS_COUNT && size <= JOB_MAX_FITS; axis++)
        size *= grid_length(grid, axis);
    return MIN(size, JOB_MAX_FITS + 1);
}

size_t job_grid_points(const JobSpec *spec)
{
    size_t points = 0;
    for (size_t v = 0; spec->search.wanted && v < job_variant_count(spec); v++)
        points += grid_size(&job_variant(spec, v)->search);
    return points;
}

TrialSetting grid_setting(const Grid *grid, size_t point)
{
    TrialSetting setting = {0};
    for (Axis axis = AXIS_COUNT; axis-- > 0; point /= grid_length(grid, axis))
        if (grid->axis[axis].searched)
            setting.value[axis] = grid->axis[axis].values[point % grid_length(grid, axis)];
    return setting;
}

bool grid_encloses(const Grid *grid, const TrialSetting *setting)
{
    for (Axis a = 0; a < AXIS_COUNT; a++) {
        const GridAxis *axis = &grid->axis[a];
        double value = setting->value[a];
        if (axis->searched && (value < axis->values[0] || value > axis->values[axis->count - 1]))
            return false;
    }
    return true;
}

JobSpec grid_job_at(const JobSpec *spec, const TrialSetting *setting)
{
    const JobSpec *variant = job_variant(spec, setting->variant);
    JobSpec job = *variant;
    job.opened_model = spec->opened_model;
    job.warm_model = spec->warm_model;
    job.search = (Grid){0};
    job.screening_tolerance = 0;
    if (variant->search.axis[AXIS_GAMMA].searched)
        job.gamma_rule = GAMMA_GIVEN;
    for (Axis axis = 0; axis < AXIS_COUNT; axis++)
        if (variant->search.axis[axis].searched)
            *(double *)((char *)&job + parameter_find(AXIS_NAMES[axis])->offset) =
                setting->value[axis];
    return job;
}

/* AXIS_COUNT if they are equal. */
static Axis first_difference(const TrialSetting *left, const TrialSetting *right)
{
    Axis axis = 0;
    while (axis < AXIS_COUNT && left->value[axis] == right->value[axis])
        axis++;
    return axis;
}

int setting_compare(const TrialSetting *left, const TrialSetting *right)
{
    if (left->variant != right->variant)
        return COMPARE(left->variant, right->variant);
    Axis axis = first_difference(left, right);
    return axis == AXIS_COUNT ? 0 : COMPARE(left->value[axis], right->value[axis]);
}

bool settings_agree_but_for_c(const TrialSetting *left, const TrialSetting *right)
{
    return left->variant == right->variant && first_difference(left, right) >= AXIS_C;
}
