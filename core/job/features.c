#include "core/job/features.h"

#include "core/base/warning.h"
#include "core/job/refusal.h"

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

double variance_under(Scale scale, const Statistics *statistics)
{
    if (scale == SCALE_STANDARD)
        return statistics->standard_variance;
    return scale == SCALE_MINMAX ? statistics->minmax_variance : statistics->plain_variance;
}
