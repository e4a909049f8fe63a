/* The metrics by which a job may be scored. */
#pragma once

#include "core/model/metrics.h"

typedef enum {
    METRIC_ACCURACY,
    METRIC_BALANCED_ACCURACY,
    METRIC_F1,
    METRIC_ROC_AUC,
    METRIC_MSE,
    METRIC_MAE,
    METRIC_R2,
} Metric;

/* By Metric, and ending in NULL. */
extern const char *const METRIC_NAMES[];

bool metric_is_for_regression(Metric metric);
bool metric_is_an_error(Metric metric);
/* The class that the score is about, or NULL if it treats all alike. */
json_t *metric_positive_json(Metric metric, const Labels *labels);

/* What the best constant prediction scores. */
typedef struct {
    double score;
    const char *constant; /* "the commonest class" */
} Baseline;

/* It overwrites the verdicts' predictions, and reorders them. */
Baseline metric_baseline(Metric metric, const Labels *labels, Verdict *verdicts, size_t count);
/* False too if nothing can be said, as when all rows are alike. */
bool metric_is_no_better(Metric metric, double score, double baseline);
