#include "core/evaluate/metric.h"

#include <math.h>
#include <string.h>

#include "core/base/compare.h"
#include "core/base/memory.h"
#include "core/evaluate/ranking.h"

/* A regression whose c is far too small still tilts a little, and gains up to this share. */
#define TRIVIAL_GAIN 0.05

typedef struct Constant {
    const char *words;
    double (*find)(const Labels *labels, ScoredRow *rows, size_t count); /* may spoil the rows */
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

/* An error counts for more where the truth is small. */
static double find_relative_median(const Labels *labels, ScoredRow *rows, size_t count)
{
    for (size_t i = 0; i < count; i++)
        rows[i].weight /= fabs(rows[i].truth);
    return find_median(labels, rows, count);
}

static const Constant COMMONEST = {"the commonest class", find_commonest};
static const Constant POSITIVE = {"the positive class", find_positive};
static const Constant MEAN = {"the mean", find_mean};
static const Constant MEDIAN = {"the median", find_median};
static const Constant RELATIVE_MEDIAN = {"the best single value", find_relative_median};

const MetricInfo METRICS[] = {
    [METRIC_ACCURACY] = {"accuracy", scorecard_accuracy, &COMMONEST, .tunes_threshold = true},
    [METRIC_BALANCED_ACCURACY] = {"balanced_accuracy", scorecard_balanced_accuracy, &COMMONEST,
                                  .tunes_threshold = true},
    [METRIC_F1] = {"f1", scorecard_f1, &POSITIVE, .tunes_threshold = true},
    [METRIC_PRECISION] = {"precision", scorecard_precision, .best = &POSITIVE},
    [METRIC_RECALL] = {"recall", scorecard_recall, .best = &POSITIVE},
    [METRIC_ROC_AUC] = {"roc_auc", scorecard_roc_auc, &POSITIVE, .ranks = true},
    [METRIC_AVERAGE_PRECISION] = {"average_precision", scorecard_average_precision, &POSITIVE,
                                  .ranks = true},
    [METRIC_MSE] = {"mse", scorecard_mse, &MEAN, .for_regression = true, .is_error = true},
    [METRIC_RMSE] = {"rmse", scorecard_rmse, &MEAN, .for_regression = true, .is_error = true},
    [METRIC_MAE] = {"mae", scorecard_mae, &MEDIAN, .for_regression = true, .is_error = true},
    [METRIC_MAPE] = {"mape", scorecard_mape, &RELATIVE_MEDIAN, .for_regression = true,
                     .is_error = true},
    [METRIC_R2] = {"r2", scorecard_r2, &MEAN, .for_regression = true},
    {0},
};

bool metric_score(Metric metric, const Labels *labels, const ScoredRow *rows, size_t count,
                  double *score, Fault *fault)
{
    g_autoptr(Scorecard) card = scorecard_new(labels);
    for (const ScoredRow *row = rows; row < rows + count; row++)
        scorecard_add(card, row->truth, row->predicted, row->weight);
    if (METRICS[metric].ranks && can_rank(labels, rows, count)) {
        Areas areas;
        g_auto(Ranking) ranking = {0};
        if (!measure_areas(labels, rows, count, 0, &areas, &ranking, fault))
            return false;
        scorecard_set_areas(card, areas);
    }
    *score = METRICS[metric].of(card);
    return true;
}

static const Constant *best_constant(Metric metric, const Labels *labels)
{
    const Constant *best = METRICS[metric].best;
    return best == &POSITIVE && labels->count > 2 ? &COMMONEST : best;
}

bool metric_is_about_positive(Metric metric, const Labels *labels)
{
    return best_constant(metric, labels) == &POSITIVE;
}

bool metric_baseline(Metric metric, const Labels *labels, const ScoredRow *rows, size_t count,
                     Baseline *baseline, Fault *fault)
{
    g_autofree ScoredRow *alike = TRY_ARRAY(ScoredRow, count, fault);
    if (!alike)
        return false;
    const Constant *best = best_constant(metric, labels);
    double constant = best->find(labels, memcpy(alike, rows, count * sizeof *rows), count), score;
    g_autofree double *tied = g_new0(double, labels->count);
    for (size_t i = 0; i < count; i++)
        alike[i] = (ScoredRow){rows[i].truth, constant, 0, rows[i].weight, .class_scores = tied};
    if (!metric_score(metric, labels, alike, count, &score, fault))
        return false;
    /* The mean's r2 is 0, but for rounding. */
    *baseline = (Baseline){metric == METRIC_R2 && isfinite(score) ? 0 : score, best->words};
    return true;
}

bool metric_is_no_better(Metric metric, double score, double baseline)
{
    double perfect = METRICS[metric].is_error ? 0 : 1;
    return baseline != perfect && (score - baseline) / (perfect - baseline) <=
                                      (METRICS[metric].for_regression ? TRIVIAL_GAIN : 0);
}
