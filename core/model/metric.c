#include "core/model/metric.h"

#include <math.h>

#include "core/model/report.h"

/* A regression whose c is far too small still tilts a little, and gains up to this share. */
#define TRIVIAL_GAIN 0.05

const char *const METRIC_NAMES[] = {
    "accuracy", "balanced_accuracy", "f1", "roc_auc", "mse", "mae", "r2", NULL};

typedef struct {
    const char *words;
    double (*find)(const Labels *labels, Verdict *verdicts, size_t count);
} Constant;

static double find_commonest(const Labels *labels, Verdict *verdicts, size_t count)
{
    g_autofree double *weight = g_new0(double, labels->count + 1);
    for (size_t i = 0; i < count; i++)
        weight[(size_t)verdicts[i].truth] += verdicts[i].weight;
    size_t commonest = 0;
    for (size_t c = 1; c < labels->count; c++)
        commonest = weight[c] > weight[commonest] ? c : commonest;
    return (double)commonest;
}

static double find_positive(const Labels *labels, Verdict *verdicts G_GNUC_UNUSED,
                            size_t count G_GNUC_UNUSED)
{
    return (double)labels_positive(labels);
}

static double find_mean(const Labels *labels G_GNUC_UNUSED, Verdict *verdicts, size_t count)
{
    double mean = 0, weight = 0;
    for (size_t i = 0; i < count; i++) {
        weight += verdicts[i].weight;
        mean += verdicts[i].weight / weight * (verdicts[i].truth - mean);
    }
    return mean;
}

static int by_truth(const void *a, const void *b)
{
    double left = ((const Verdict *)a)->truth, right = ((const Verdict *)b)->truth;
    return (left > right) - (left < right);
}

static double find_median(const Labels *labels G_GNUC_UNUSED, Verdict *verdicts, size_t count)
{
    qsort(verdicts, count, sizeof *verdicts, by_truth);
    double excess = 0; /* of the weight from row i on over the weight before it */
    for (size_t i = 0; i < count; i++)
        excess += verdicts[i].weight;
    size_t i = 0;
    while (i + 1 < count && (excess -= 2 * verdicts[i].weight) > 0)
        i++;
    return verdicts[i].truth;
}

static const Constant COMMONEST = {"the commonest class", find_commonest};
static const Constant POSITIVE = {"the positive class", find_positive};
static const Constant MEAN = {"the mean", find_mean};
static const Constant MEDIAN = {"the median", find_median};

static const struct {
    const Constant *best;
    bool regression;
    bool error; /* 0 is perfect, where 1 is for the others */
} METRICS[] = {
    [METRIC_ACCURACY] = {.best = &COMMONEST},
    [METRIC_BALANCED_ACCURACY] = {.best = &COMMONEST},
    [METRIC_F1] = {.best = &POSITIVE},
    [METRIC_ROC_AUC] = {.best = &POSITIVE},
    [METRIC_MSE] = {&MEAN, .regression = true, .error = true},
    [METRIC_MAE] = {&MEDIAN, .regression = true, .error = true},
    [METRIC_R2] = {&MEAN, .regression = true},
};

bool metric_is_for_regression(Metric metric)
{
    return METRICS[metric].regression;
}

bool metric_is_an_error(Metric metric)
{
    return METRICS[metric].error;
}

static const Constant *best_constant(Metric metric, const Labels *labels)
{
    const Constant *best = METRICS[metric].best;
    return best == &POSITIVE && labels->count > 2 ? &COMMONEST : best;
}

json_t *metric_positive_json(Metric metric, const Labels *labels)
{
    return best_constant(metric, labels) == &POSITIVE ? label_json(labels, labels_positive(labels))
                                                      : NULL;
}

Baseline metric_baseline(Metric metric, const Labels *labels, Verdict *verdicts, size_t count)
{
    const Constant *best = best_constant(metric, labels);
    double constant = best->find(labels, verdicts, count);
    for (size_t i = 0; i < count; i++)
        verdicts[i] = (Verdict){verdicts[i].truth, constant, 0, verdicts[i].weight};
    json_auto_t *metrics = verdicts_metrics(labels, verdicts, count);
    json_t *score = json_object_get(metrics, METRIC_NAMES[metric]);
    if (!json_is_number(score))
        return (Baseline){NAN, best->words};
    /* The mean's r2 is 0, but for rounding. */
    return (Baseline){metric == METRIC_R2 ? 0 : json_number_value(score), best->words};
}

bool metric_is_no_better(Metric metric, double score, double baseline)
{
    double perfect = METRICS[metric].error ? 0 : 1;
    return baseline != perfect && (score - baseline) / (perfect - baseline) <=
                                      (METRICS[metric].regression ? TRIVIAL_GAIN : 0);
}
