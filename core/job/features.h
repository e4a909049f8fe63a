/* What every job that learns from a dataset's features asks of them. */
#pragma once

#include "core/data/statistics.h"
#include "core/job/spec.h"

/* Refuses a dataset that has nothing to learn from. */
MUST_CHECK bool check_features(const Dataset *train, Fault *fault);
/* Replaces the scale "auto" with the one that suits the dataset, and appends the dataset's warnings
 * that are still true. */
void settle_scale(JobSpec *spec, const Dataset *train, json_t *warnings);
/* Of a feature with a number such as -999 far from its other values. */
void warn_of_placeholders(const Dataset *train, const Statistics *statistics, json_t *warnings);
/* Of all the cells that a kernel sees. */
double variance_under(Scale scale, const Statistics *statistics);
