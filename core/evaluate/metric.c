#include "core/evaluate/metric.h"

#include <math.h>

#include "core/base/compare.h"
#include "core/evaluate/report.h"

/* A regression whose c is far too small still tilts a little, and gains up to this share. */
#define TRIVIAL_GAIN 0.05

typedef struct Constant {
    const char *words;
    double (*find)(const Labels *labels, ScoredRow *rows, size_t count);
} Constant;

static double find_commonest(const Labels *labels, ScoredRow *rows, size_t count)
{
    g_autofree double *weight = g_new0(double, labels->count + 1);
    for (size_t i = 0; i < count; i++)
        weight[(size_t)rows[i].truth] += rows[i].weight;
    size_t commonest = 0;
    for (size_t c = 1; c < labels->count; c++)
        commonest = weight[c] > weight[commonest] ? c : commonest;
    return (double)commonest;
}

static double find_positive(const Labels *labels, ScoredRow *rows G_GNUC_UNUSED,
                            size_t count G_GNUC_UNUSED)
{
    return (double)labels_positive(labels);
}

static double find_mean(const Labels *labels G_GNUC_UNUSED, ScoredRow *rows, size_t count)
{
    double mean = 0, weight = 0;
    for (size_t i = 0; i < count; i++) {
        weight += rows[i].weight;
        mean += rows[i].weight / weight * (rows[i].truth - mean);
    }
    return mean;
}

static double find_median(const Labels *labels G_GNUC_UNUSED, ScoredRow *rows, size_t count)
{
    qsort(rows, count, sizeof *rows, compare_doubles);
    double excess = 0; /* of the weight from row i on over the weight before it */
    for (size_t i = 0; i < count; i++)
        excess += rows[i].weight;
    size_t i = 0;
    while (i + 1 < count && (excess -= 2 * rows[i].weight) > 0)
        i++;
    return rows[i].truth;
}

static const Constant COMMONEST = {"the commonest class", find_commonest};
static const Constant POSITIVE = {"the positive class", find_positive};
static const Constant MEAN = {"the mean", find_mean};
static const Constant MEDIAN = {"the median", find_median};

const MetricInfo METRICS[] = {
    [METRIC_ACCURACY] = {"accuracy", scorecard_accuracy, .best = &COMMONEST},
    [METRIC_BALANCED_ACCURACY] = {"balanced_accuracy", scorecard_mean_recall, .best = &COMMONEST},
    [METRIC_F1] = {"f1", scorecard_f1, .best = &POSITIVE},
    [METRIC_ROC_AUC] = {"roc_auc", scorecard_roc_auc, .best = &POSITIVE},
    [METRIC_MSE] = {"mse", scorecard_mse, &MEAN, .for_regression = true, .is_error = true},
    [METRIC_MAE] = {"mae", scorecard_mae, &MEDIAN, .for_regression = true, .is_error = true},
    [METRIC_R2] = {"r2", scorecard_r2, &MEAN, .for_regression = true},
    {0},
};

static const Constant *best_constant(Metric metric, const Labels *labels)
{
    const Constant *best = METRICS[metric].best;
    return best == &POSITIVE && labels->count > 2 ? &COMMONEST : best;
}

bool metric_is_about_positive(Metric metric, const Labels *labels)
{
    return best_constant(metric, labels) == &POSITIVE;
}

Baseline metric_baseline(Metric metric, const Labels *labels, ScoredRow *rows, size_t count)
{
    const Constant *best = best_constant(metric, labels);
    double constant = best->find(labels, rows, count);
    for (size_t i = 0; i < count; i++)
        rows[i] = (ScoredRow){rows[i].truth, constant, 0, rows[i].weight};
    g_autoptr(Scorecard) card = report_scorecard(labels, rows, count);
    double score = METRICS[metric].of(card);
    /* The mean's r2 is 0, but for rounding. */
    return (Baseline){metric == METRIC_R2 && isfinite(score) ? 0 : score, best->words};
}

bool metric_is_no_better(Metric metric, double score, double baseline)
{
    double perfect = METRICS[metric].is_error ? 0 : 1;
    return baseline != perfect && (score - baseline) / (perfect - baseline) <=
                                      (METRICS[metric].for_regression ? TRIVIAL_GAIN : 0);
}
