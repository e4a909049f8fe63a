/* The metrics by which a job may be scored. */
#pragma once

#include "core/evaluate/scorecard.h"

typedef enum {
    METRIC_ACCURACY,
    METRIC_BALANCED_ACCURACY,
    METRIC_F1,
    METRIC_PRECISION,
    METRIC_RECALL,
    METRIC_ROC_AUC,
    METRIC_AVERAGE_PRECISION,
    METRIC_MSE,
    METRIC_RMSE,
    METRIC_MAE,
    METRIC_MAPE,
    METRIC_R2,
    METRIC_COUNT,
} Metric;

typedef struct {
    const char *name;
    double (*of)(const Scorecard *card);
    const struct Constant *best; /* the constant prediction that scores best */
    bool for_regression;
    bool is_error; /* 0 is a perfect score; for the other metrics, 1 is */
    bool ranks;    /* it goes by the order of the decision values, and not by the predictions */
    bool tunes_threshold; /* its best threshold is of use: not at an extreme, and not arbitrary */
} MetricInfo;

/* By Metric. The last has no name. */
extern const MetricInfo METRICS[];

/* Of rows whose weights are positive. The score is not finite if it is undefined. */
MUST_CHECK bool metric_score(Metric metric, const Labels *labels, const ScoredRow *rows,
                             size_t count, double *score, Fault *fault);

/* Whether the score is about the positive class, rather than all alike. */
bool metric_is_about_positive(Metric metric, const Labels *labels);

/* What the best constant prediction scores. */
typedef struct {
    double score;
    const char *constant; /* "the commonest class" */
} Baseline;

MUST_CHECK bool metric_baseline(Metric metric, const Labels *labels, const ScoredRow *rows,
                                size_t count, Baseline *baseline, Fault *fault);
/* False too if nothing can be said, as when all rows are alike. */
bool metric_is_no_better(Metric metric, double score, double baseline);
