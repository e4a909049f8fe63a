#include "core/job/grid.h"

#include <stdlib.h>

#include "core/base/compare.h"
#include "core/base/warning.h"
#include "core/job/parameters.h"
#include "core/job/refusal.h"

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
    return any || !spec->search.wanted ||
           job_refuse(fault, ERR_UNUSED_PARAMETER, "search", NULL,
                      "nothing is left to search: every parameter is given");
}

/* Three digits are easier to read, and to type into the next job. */
static double rounded(double value)
{
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    return g_ascii_strtod(g_ascii_formatd(text, sizeof text, "%.3g", value), NULL);
}

static GridAxis geometric(double first, double ratio, size_t count, double unit)
{
    GridAxis axis = {true, count, g_new(double, count)};
    for (size_t i = 0; i < count; i++)
        axis.values[i] = rounded(first * pow(ratio, (double)i)) * unit;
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

double grid_value(const Grid *grid, size_t point, Axis axis)
{
    for (Axis faster = axis + 1; faster < AXIS_COUNT; faster++)
        point /= grid_length(grid, faster);
    return grid->axis[axis].values[point % grid_length(grid, axis)];
}

JobSpec grid_job_at(const JobSpec *spec, size_t point)
{
    JobSpec job = *spec;
    job.search = (Grid){0};
    for (Axis axis = 0; axis < AXIS_COUNT; axis++)
        if (spec->search.axis[axis].searched)
            *(double *)((char *)&job + parameter_find(AXIS_NAMES[axis])->offset) =
                grid_value(&spec->search, point, axis);
    return job;
}

size_t grid_edges(const Grid *grid, size_t point, json_t *warnings)
{
    size_t edges = 0;
    for (Axis a = 0; a < AXIS_COUNT; a++) {
        const GridAxis *axis = &grid->axis[a];
        if (axis->count < 2)
            continue;
        double value = grid_value(grid, point, a);
        bool low = value == axis->values[0] && value > 0;
        bool high = value == axis->values[axis->count - 1] && !(a == AXIS_NU && value == 1);
        edges += low || high;
        if (warnings && (low || high))
            warning_add(warnings, WARN_BEST_ON_EDGE,
                        "the best %s, %g, is the %s that was tried: a %s one may be better",
                        AXIS_NAMES[a], value, low ? "smallest" : "largest",
                        low ? "smaller" : "larger");
    }
    return edges;
}
