#include "core/job/grid.h"

#include <math.h>
#include <stdlib.h>

#include "core/data/warning.h"
#include "core/model/model.h"

const char *const AXIS_NAMES[] = {"gamma", "nu", "epsilon", "c", NULL};

/* Three digits are easier to read, and to type into the next job. */
static double rounded(double value)
{
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    return g_ascii_strtod(g_ascii_formatd(text, sizeof text, "%.3g", value), NULL);
}

static json_t *geometric(double first, double ratio, int count, double unit)
{
    json_t *list = json_array();
    for (int i = 0; i < count; i++)
        json_array_append_new(list, number_json(rounded(first * pow(ratio, i)) * unit));
    return list;
}

/* A regression's c and epsilon are in the units of its target. */
static json_t *automatic_list(const JobSpec *spec, const char *name, const GridHints *hints)
{
    if (g_str_equal(name, "gamma"))
        return spec->kernel.type == ACCEL_RBF ? geometric(spec->kernel.gamma / 64, 3, 7, 1)
                                              : geometric(spec->kernel.gamma / 9, 3, 3, 1);
    if (g_str_equal(name, "nu"))
        return geometric(hints->largest_nu / 50, 1.7, 8, 1);
    if (g_str_equal(name, "epsilon"))
        return geometric(0.1, 1, 1, hints->target_unit);
    /* A linear machine stops changing at a smaller c, and is slow to train beyond it. */
    double first = spec->kernel.type == ACCEL_LINEAR ? 0.001 : 0.1;
    return geometric(first, sqrt(10),
                     svm_is_regression(spec->type) && spec->kernel.type != ACCEL_LINEAR ? 6 : 9,
                     hints->target_unit);
}

static int compare_numbers(const void *a, const void *b)
{
    double left = *(const double *)a, right = *(const double *)b;
    return (left > right) - (left < right);
}

static json_t *sorted_list(json_t *list)
{
    size_t count = json_array_size(list);
    g_autofree double *value = g_new(double, count);
    for (size_t i = 0; i < count; i++)
        value[i] = json_number_value(json_array_get(list, i));
    qsort(value, count, sizeof *value, compare_numbers);
    json_t *sorted = json_array();
    for (size_t i = 0; i < count; i++)
        if (!i || value[i] != value[i - 1])
            json_array_append_new(sorted, number_json(value[i]));
    return sorted;
}

void grid_settle(JobSpec *spec, const GridHints *hints)
{
    for (const char *const *name = AXIS_NAMES; *name; name++) {
        json_t *list = json_object_get(spec->search, *name);
        if (list)
            json_object_set_new(spec->search, *name,
                                json_is_array(list) ? sorted_list(list)
                                                    : automatic_list(spec, *name, hints));
    }
}

size_t grid_length(const JobSpec *spec, const char *name)
{
    return MAX(json_array_size(json_object_get(spec->search, name)), 1);
}

double grid_largest(const JobSpec *spec, const char *name, double if_not_searched)
{
    json_t *list = json_object_get(spec->search, name), *value;
    double largest = list ? 0 : if_not_searched;
    size_t i;
    json_array_foreach (list, i, value)
        largest = fmax(largest, json_number_value(value));
    return largest;
}

size_t grid_size(const JobSpec *spec)
{
    size_t size = 1;
    for (const char *const *name = AXIS_NAMES; *name && size <= JOB_MAX_FITS; name++)
        size *= grid_length(spec, *name);
    return MIN(size, JOB_MAX_FITS + 1);
}

json_t *grid_settings(const JobSpec *spec, size_t point)
{
    json_t *settings = json_object();
    size_t stride = grid_size(spec);
    for (const char *const *name = AXIS_NAMES; *name; name++) {
        size_t length = grid_length(spec, *name);
        stride /= length;
        json_t *value =
            json_array_get(json_object_get(spec->search, *name), point / stride % length);
        if (value)
            json_object_set(settings, *name, value);
    }
    return settings;
}

size_t grid_edges(const JobSpec *spec, json_t *settings, json_t *warnings)
{
    size_t edges = 0;
    const char *name;
    json_t *value;
    json_object_foreach (settings, name, value) {
        json_t *list = json_object_get(spec->search, name);
        size_t last = json_array_size(list) - 1;
        double number = json_number_value(value);
        bool low = json_equal(value, json_array_get(list, 0)) && number > 0;
        bool high = json_equal(value, json_array_get(list, last)) &&
                    !(g_str_equal(name, "nu") && number == 1);
        if (!last || !(low || high))
            continue;
        edges++;
        if (warnings)
            warning_add(warnings, "best_on_edge",
                        "the best %s, %g, is the %s that was tried: a %s one may be better", name,
                        number, low ? "smallest" : "largest", low ? "smaller" : "larger");
    }
    return edges;
}
