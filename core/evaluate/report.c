#include "core/evaluate/report.h"

#include <math.h>

#include "core/base/memory.h"
#include "core/model/threshold.h"

#define MAX_RESIDUAL_POINTS 300
/* Between the points that are kept, in both of the ROC's rates together. */
#define CURVE_STEP 0.01
#define CALIBRATION_BINS 10

static double residual_of(const ScoredRow *row)
{
    return row->truth - row->predicted;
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
    const Sides share = {1 / curves->all.negative, 1 / curves->all.positive};
    double drawn = -CURVE_STEP;
    add_point(curves, passed, sigmoid ? 1 : ranking->rows[0].score + 1);
    for (size_t first = 0, end; first < ranking->count; first = end) {
        end = ranking_pass_ties(ranking, first, &passed);
        double length = passed.negative * share.negative + passed.positive * share.positive;
        if (end < ranking->count && length - drawn < CURVE_STEP)
            continue;
        add_point(curves, passed,
                  positive_score(labels, sigmoid, ranking->rows[first].row->decision));
        drawn = length;
    }
}

static void add_curves(json_t *report, const Labels *labels, const Ranking *ranking,
                       const Sigmoid *sigmoid)
{
    if (ranking->all.negative == 0 || ranking->all.positive == 0)
        return;
    Curves curves = {json_array(), json_array(), ranking->all};
    trace_curves(&curves, labels, ranking, sigmoid);
    json_object_set_new(report, "roc", curves.roc);
    json_object_set_new(report, "precision_recall", curves.precision_recall);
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
static json_t *quantiles_json(const RankedRow *sorted, size_t count)
{
    static const double SHARES[] = {0, 0.05, 0.25, 0.5, 0.75, 0.95, 1};
    double total = 0, below = 0;
    for (size_t i = 0; i < count; i++)
        total += sorted[i].row->weight;
    json_t *quantiles = json_array();
    for (size_t q = 0, i = 0; q < G_N_ELEMENTS(SHARES); q++) {
        while (i + 1 < count && below + sorted[i].row->weight < SHARES[q] * total)
            below += sorted[i++].row->weight;
        json_array_append_new(quantiles,
                              json_pack("{so so}", "share", number_json(SHARES[q]), "residual",
                                        number_json(residual_of(sorted[i].row))));
    }
    return quantiles;
}

/* The points are spread evenly by residual, and include both extremes. */
static bool add_residuals(json_t *report, const ScoredRow *rows, size_t count, Fault *fault)
{
    g_autofree RankedRow *sorted = TRY_ARRAY(RankedRow, 2 * count, fault);
    if (!sorted)
        return false;
    for (size_t i = 0; i < count; i++)
        sorted[count + i] = (RankedRow){-residual_of(&rows[i]), &rows[i]};
    sort_ranked_rows(sorted + count, count, sorted);
    json_t *points = json_array();
    size_t shown = MIN(count, MAX_RESIDUAL_POINTS);
    for (size_t i = 0; i < shown; i++) {
        const ScoredRow *row = sorted[i ? i * (count - 1) / (shown - 1) : 0].row;
        json_array_append_new(points, json_pack("{so so}", "actual", number_json(row->truth),
                                                "predicted", number_json(row->predicted)));
    }
    json_object_set_new(
        report, "residuals",
        json_pack("{so so}", "quantiles", quantiles_json(sorted, count), "points", points));
    return true;
}

bool report_add_charts(json_t *report, const Assessment *assessment, const Labels *labels,
                       const ScoredRow *rows, size_t count, const Sigmoid *sigmoid, Fault *fault)
{
    if (!count || labels->count > 2)
        return true;
    if (!labels->count)
        return add_residuals(report, rows, count, fault);
    if (sigmoid)
        json_object_set_new(report, "calibration", calibration_json(labels, rows, count, sigmoid));
    add_curves(report, labels, assessment_ranking(assessment), sigmoid);
    return true;
}
