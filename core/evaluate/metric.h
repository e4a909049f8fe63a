/* The metrics by which a job may be scored. */
#pragma once

#include "core/evaluate/scorecard.h"

typedef enum {
    METRIC_ACCURACY,
    METRIC_BALANCED_ACCURACY,
    METRIC_F1,
    METRIC_ROC_AUC,
    METRIC_MSE,
    METRIC_MAE,
    METRIC_R2,
} Metric;

typedef struct {
    const char *name;
    double (*of)(const Scorecard *card);
    const struct Constant *best; /* the constant prediction that scores best */
    bool for_regression;
    bool is_error; /* 0 is a perfect score; for the other metrics, 1 is */
} MetricInfo;

/* By Metric. The last has no name. */
extern const MetricInfo METRICS[];

/* Whether the score is about the positive class, rather than all alike. */
bool metric_is_about_positive(Metric metric, const Labels *labels);

/* What the best constant prediction scores. */
typedef struct {
    double score;
    const char *constant; /* "the commonest class" */
} Baseline;

/* It overwrites the rows' predictions, and reorders them. */
Baseline metric_baseline(Metric metric, const Labels *labels, ScoredRow *rows, size_t count);
/* False too if nothing can be said, as when all rows are alike. */
bool metric_is_no_better(Metric metric, double score, double baseline);
