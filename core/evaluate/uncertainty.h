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

/* How many rows were scored, and how many independent trials they are worth to a metric. */
typedef struct {
    double rows;
    double trials;
} SampleSize;

/* `without` has the score without each block of the rows in turn. */
Estimate jackknife(Metric metric, double score, const double *without, size_t blocks,
                   SampleSize size);

/* The same estimate of a score that is worse by so much. */
Estimate estimate_worsened(Estimate estimate, Metric metric, double loss);
/* The same errors, against another variance of the target. */
Estimate r2_moved_to(Estimate estimate, double r2);

/* {standard_error, interval: [low, high]}, both null if they are unknown. */
json_t *uncertainty_json(const Estimate *estimate);
