#include "core/job/features.h"

#include "core/base/warning.h"
#include "core/data/diagnostic.h"
#include "core/job/refusal.h"

/* A placeholder lies so many times as far from its feature's mean as the other extreme does. */
static const double PLACEHOLDER_DISTANCE = 10;

bool check_features(const Dataset *train, Fault *fault)
{
    if (train->table && !table_check_features(train->table, fault))
        return job_blame(fault, "dataset");
    return train->nonzeros || job_refuse(fault, ERR_NO_FEATURES, "dataset", NULL,
                                         "the dataset has no feature values but zeros");
}

/* A job that gives gamma, or a linear kernel's c, has chosen it for the features as they are, so
 * those are not scaled. */
static Scale automatic_scale(const JobSpec *spec, const Dataset *train)
{
    Axis tuned = kernel_takes(spec->kernel.type, TAKES_GAMMA) ? AXIS_GAMMA : AXIS_C;
    bool as_given = spec->kernel.type == ACCEL_PRECOMPUTED ||
                    spec->conventions == CONVENTIONS_LIBSVM || job_gives(spec, AXIS_NAMES[tuned]) ||
                    spec->search.axis[tuned].count;
    return train->table || (dataset_has_unequal_scales(train) && !as_given) ? SCALE_STANDARD
                                                                            : SCALE_NONE;
}

void settle_scale(JobSpec *spec, const Dataset *train, json_t *warnings)
{
    if (spec->scale == SCALE_AUTO)
        spec->scale = automatic_scale(spec, train);
    bool scales_matter = spec->scale == SCALE_NONE && spec->kernel.type != ACCEL_PRECOMPUTED;
    json_auto_t *all = dataset_warnings(train);
    size_t i;
    json_t *warning;
    json_array_foreach (all, i, warning)
        if (scales_matter || !warning_is(warning, WARN_UNEQUAL_SCALES))
            json_array_append(warnings, warning);
}

/* Three or more nines, or the fill value of a scientific format. */
static bool looks_like_placeholder(double value)
{
    double size = fabs(value);
    return size >= 1e30 || (size >= 999 && size < 1e15 && size + 1 == pow(10, round(log10(size))));
}

void warn_of_placeholders(const Dataset *train, const Statistics *statistics, json_t *warnings)
{
    const ColumnRange *ranges = statistics_ranges(statistics, train);
    for (const ColumnRange *range = ranges; range < ranges + statistics->range_count; range++) {
        double below = range->mean - range->least, above = range->greatest - range->mean;
        double value = below > above ? range->least : range->greatest;
        if (MAX(below, above) <= PLACEHOLDER_DISTANCE * MIN(below, above) ||
            !looks_like_placeholder(value))
            continue;
        g_autofree char *feature =
            train->table
                ? g_strdup(quote_string(train->table->features[range->column - 1].name).text)
                : g_strdup_printf("feature %zu", (size_t)range->column);
        warning_add(warnings, WARN_PLACEHOLDER_VALUES,
                    "%s has the value %.15g, far from its others: if that marks a missing value, "
                    "it spoils the scaling and the default gamma, so %s",
                    feature, value,
                    train->table ? "name it in the upload's option \"missing\""
                                 : "replace it or leave its rows out");
        return;
    }
}

double variance_under(Scale scale, const Statistics *statistics)
{
    if (scale == SCALE_STANDARD)
        return statistics->standard_variance;
    return scale == SCALE_MINMAX ? statistics->minmax_variance : statistics->plain_variance;
}
