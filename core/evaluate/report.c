#include "core/evaluate/report.h"

#include <math.h>
#include <stdlib.h>

#include "core/base/compare.h"
#include "core/base/memory.h"
#include "core/evaluate/ranking.h"
#include "core/model/threshold.h"

#define MAX_RESIDUAL_POINTS 300
#define CURVE_STEP                                                                                 \
    0.01 /* between the points that are kept, in both of the ROC's rates together                  \
          */
#define CALIBRATION_BINS 10

static double residual_of(const ScoredRow *row)
{
    return row->truth - row->predicted;
}

static int by_residual(const void *a, const void *b)
{
    return COMPARE(residual_of(*(const ScoredRow *const *)a),
                   residual_of(*(const ScoredRow *const *)b));
}

typedef struct {
    json_t *roc;
    json_t *precision_recall;
    Sides all;
} Curves;

static void add_point(const Curves *curves, Sides passed, double threshold)
{
    double recall = passed.positive / curves->all.positive,
           both = passed.negative + passed.positive;
    json_array_append_new(curves->roc,
                          json_pack("{so so so}", //
                                    "false_positive_rate",
                                    number_json(passed.negative / curves->all.negative), //
                                    "true_positive_rate", number_json(recall),           //
                                    "threshold", number_json(threshold)));
    if (both > 0)
        json_array_append_new(curves->precision_recall,
                              json_pack("{so so so}",                                     //
                                        "recall", number_json(recall),                    //
                                        "precision", number_json(passed.positive / both), //
                                        "threshold", number_json(threshold)));
}

/* Lowers a threshold through the rows, from one that none of them reaches. */
static void trace_curves(const Curves *curves, const Labels *labels, const Ranking *ranking,
                         const Sigmoid *sigmoid)
{
    Sides passed = {0};
    double drawn = -CURVE_STEP;
    add_point(curves, passed, sigmoid ? 1 : ranking->rows[0].score + 1);
    for (size_t first = 0, end; first < ranking->count; first = end) {
        end = ranking_pass_ties(ranking, first, &passed);
        double length =
            passed.negative / curves->all.negative + passed.positive / curves->all.positive;
        if (end < ranking->count && length - drawn < CURVE_STEP)
            continue;
        add_point(curves, passed,
                  positive_score(labels, sigmoid, ranking->rows[first].row->decision));
        drawn = length;
    }
}

static bool add_curves(json_t *report, const Labels *labels, const ScoredRow *rows, size_t count,
                       const Sigmoid *sigmoid, Fault *fault)
{
    g_auto(Ranking) ranking = {0};
    if (!rank_two_classes(&ranking, labels, rows, count, fault))
        return false;
    if (ranking.all.negative == 0 || ranking.all.positive == 0)
        return true;
    Curves curves = {json_array(), json_array(), ranking.all};
    trace_curves(&curves, labels, &ranking, sigmoid);
    json_object_set_new(report, "roc", curves.roc);
    json_object_set_new(report, "precision_recall", curves.precision_recall);
    return true;
}

static json_t *calibration_json(const Labels *labels, const ScoredRow *rows, size_t count,
                                const Sigmoid *sigmoid)
{
    struct {
        json_int_t rows;
        double chance;
        Sides weights;
    } bins[CALIBRATION_BINS] = {0};
    size_t positive = labels_positive(labels);
    for (const ScoredRow *row = rows; row < rows + count; row++) {
        double chance = positive_score(labels, sigmoid, row->decision);
        size_t bin = MIN((size_t)(chance * CALIBRATION_BINS), CALIBRATION_BINS - 1);
        bins[bin].rows++;
        bins[bin].chance += row->weight * chance;
        sides_add(&bins[bin].weights, row, positive);
    }

    json_t *points = json_array();
    for (size_t bin = 0; bin < CALIBRATION_BINS; bin++) {
        double weight = bins[bin].weights.negative + bins[bin].weights.positive;
        if (bins[bin].rows)
            json_array_append_new(
                points, json_pack("{so so sI}", "predicted", number_json(bins[bin].chance / weight),
                                  "observed", number_json(bins[bin].weights.positive / weight),
                                  "rows", bins[bin].rows));
    }
    return points;
}

/* Each is the least residual that so large a share of the weight does not exceed. */
static json_t *quantiles_json(const ScoredRow *const *sorted, size_t count)
{
    static const double SHARES[] = {0, 0.05, 0.25, 0.5, 0.75, 0.95, 1};
    double total = 0, below = 0;
    for (size_t i = 0; i < count; i++)
        total += sorted[i]->weight;
    json_t *quantiles = json_array();
    for (size_t q = 0, i = 0; q < G_N_ELEMENTS(SHARES); q++) {
        while (i + 1 < count && below + sorted[i]->weight < SHARES[q] * total)
            below += sorted[i++]->weight;
        json_array_append_new(quantiles,
                              json_pack("{so so}", "share", number_json(SHARES[q]), "residual",
                                        number_json(residual_of(sorted[i]))));
    }
    return quantiles;
}

/* The points are spread evenly by residual, and include both extremes. */
static bool add_residuals(json_t *report, const ScoredRow *rows, size_t count, Fault *fault)
{
    g_autofree const ScoredRow **sorted = TRY_ARRAY(const ScoredRow *, count, fault);
    if (!sorted)
        return false;
    for (size_t i = 0; i < count; i++)
        sorted[i] = &rows[i];
    qsort(sorted, count, sizeof(ScoredRow *), by_residual);
    json_t *points = json_array();
    size_t shown = MIN(count, MAX_RESIDUAL_POINTS);
    for (size_t i = 0; i < shown; i++) {
        const ScoredRow *row = sorted[i ? i * (count - 1) / (shown - 1) : 0];
        json_array_append_new(points, json_pack("{so so}", "actual", number_json(row->truth),
                                                "predicted", number_json(row->predicted)));
    }
    json_object_set_new(
        report, "residuals",
        json_pack("{so so}", "quantiles", quantiles_json(sorted, count), "points", points));
    return true;
}

bool report_add_charts(json_t *report, const Labels *labels, const ScoredRow *rows, size_t count,
                       const Sigmoid *sigmoid, Fault *fault)
{
    if (!count || labels->count > 2)
        return true;
    if (!labels->count)
        return add_residuals(report, rows, count, fault);
    if (sigmoid)
        json_object_set_new(report, "calibration", calibration_json(labels, rows, count, sigmoid));
    return add_curves(report, labels, rows, count, sigmoid, fault);
}
