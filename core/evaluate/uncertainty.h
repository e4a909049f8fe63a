/* How far a score may be from the one that endless rows of the same kind would give. */
#pragma once

#include "core/evaluate/metric.h"

/* A score, and the bounds of its 95% confidence interval. NAN where they are unknown. */
typedef struct {
    double score;
    double standard_error;
    double low;
    double high;
} Estimate;

/* `without` has the score without each block of the rows in turn. A score of 0 or 1 does not vary,
 * and is then as certain as the same outcome of so many independent `trials`. */
Estimate jackknife(Metric metric, double score, const double *without, size_t blocks,
                   double trials);

/* The same estimate of a score that is worse by so much. */
Estimate estimate_worsened(Estimate estimate, Metric metric, double loss);

/* {standard_error, interval: [low, high]}, both null if they are unknown. */
json_t *uncertainty_json(const Estimate *estimate);
