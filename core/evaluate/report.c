#include "core/evaluate/report.h"

#include <math.h>
#include <stdlib.h>

#include "core/base/compare.h"

#define MAX_CONFUSED_CLASSES 64
#define MAX_RESIDUAL_POINTS 300
#define ROC_STEP 0.01 /* between the points that are kept, in both rates together */
#define CALIBRATION_BINS 10

static int by_decision(const void *a, const void *b)
{
    return COMPARE(((const ScoredRow *)a)->decision, ((const ScoredRow *)b)->decision);
}

static double residual_of(const ScoredRow *row)
{
    return row->truth - row->predicted;
}

static int by_residual(const void *a, const void *b)
{
    return COMPARE(residual_of(a), residual_of(b));
}

typedef struct {
    double negative;
    double positive;
} Weights;

static void weights_add(Weights *weights, const ScoredRow *row, size_t positive)
{
    *(row->truth == (double)positive ? &weights->positive : &weights->negative) += row->weight;
}

static void add_roc_point(json_t *points, Weights passed, Weights all)
{
    json_array_append_new(points, json_pack("{so so}", "false_positive_rate",
                                            number_json(passed.negative / all.negative),
                                            "true_positive_rate",
                                            number_json(passed.positive / all.positive)));
}

/* Lowers a threshold through the rows, likeliest to be positive first, and returns the area under
 * the curve: NaN without both classes. It also draws the curve, unless `points` is NULL. */
static double trace_roc(const Labels *labels, ScoredRow *rows, size_t count, json_t *points)
{
    size_t positive = labels_positive(labels);
    qsort(rows, count, sizeof *rows, by_decision);
    /* A positive decision value speaks for class 0. */
    const ScoredRow *likeliest = positive ? rows : rows + count - 1;
    ptrdiff_t step = positive ? 1 : -1;
    Weights all = {0}, passed = {0}, before = {0};
    for (size_t i = 0; i < count; i++)
        weights_add(&all, &likeliest[step * (ptrdiff_t)i], positive);
    if (all.negative == 0 || all.positive == 0)
        return NAN;

    double area = 0, drawn = 0;
    if (points)
        add_roc_point(points, passed, all);
    for (size_t i = 0; i < count; i++) {
        const ScoredRow *row = &likeliest[step * (ptrdiff_t)i];
        weights_add(&passed, row, positive);
        bool last = i + 1 == count;
        if (!last && row[step].decision == row->decision)
            continue;
        area += (passed.negative - before.negative) * (passed.positive + before.positive) / 2;
        before = passed;
        double length = passed.negative / all.negative + passed.positive / all.positive;
        if (points && (last || length - drawn >= ROC_STEP)) {
            add_roc_point(points, passed, all);
            drawn = length;
        }
    }
    return area / all.negative / all.positive;
}

Scorecard *report_scorecard(const Labels *labels, ScoredRow *rows, size_t count)
{
    Scorecard *card = scorecard_new(labels);
    for (const ScoredRow *row = rows; row < rows + count; row++)
        scorecard_add(card, row->truth, row->predicted, row->weight);
    if (labels->count == 2)
        scorecard_set_roc_auc(card, trace_roc(labels, rows, count, NULL));
    return card;
}

/* Rows of a label that the model lacks have no place in it. */
static json_t *confusion_json(const Labels *labels, const ScoredRow *rows, size_t count)
{
    size_t classes = labels->count;
    g_autofree json_int_t *cell = g_new0(json_int_t, (classes + 1) * classes);
    for (size_t i = 0; i < count; i++)
        cell[(size_t)rows[i].truth * classes + (size_t)rows[i].predicted]++;

    json_t *names = json_array(), *counts = json_array();
    for (size_t line = 0; line < classes; line++) {
        size_t actual = labels_listed(labels, line);
        json_t *row = json_array();
        for (size_t place = 0; place < classes; place++)
            json_array_append_new(
                row, json_integer(cell[actual * classes + labels_listed(labels, place)]));
        json_array_append_new(counts, row);
        json_array_append_new(names, label_json(labels, actual));
    }
    return json_pack("{so so}", "labels", names, "counts", counts);
}

static json_t *calibration_json(const Labels *labels, const ScoredRow *rows, size_t count,
                                Sigmoid sigmoid)
{
    struct {
        json_int_t rows;
        double chance;
        Weights weights;
    } bins[CALIBRATION_BINS] = {0};
    size_t positive = labels_positive(labels);
    for (const ScoredRow *row = rows; row < rows + count; row++) {
        double first = sigmoid_chance(sigmoid, row->decision),
               chance = positive ? 1 - first : first;
        size_t bin = MIN((size_t)(chance * CALIBRATION_BINS), CALIBRATION_BINS - 1);
        bins[bin].rows++;
        bins[bin].chance += row->weight * chance;
        weights_add(&bins[bin].weights, row, positive);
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
static json_t *quantiles_json(const ScoredRow *sorted, size_t count)
{
    static const double SHARES[] = {0, 0.05, 0.25, 0.5, 0.75, 0.95, 1};
    double total = 0, below = 0;
    for (size_t i = 0; i < count; i++)
        total += sorted[i].weight;
    json_t *quantiles = json_array();
    for (size_t q = 0, i = 0; q < G_N_ELEMENTS(SHARES); q++) {
        while (i + 1 < count && below + sorted[i].weight < SHARES[q] * total)
            below += sorted[i++].weight;
        json_array_append_new(quantiles,
                              json_pack("{so so}", "share", number_json(SHARES[q]), "residual",
                                        number_json(residual_of(&sorted[i]))));
    }
    return quantiles;
}

/* The points are spread evenly by residual, and include both extremes. */
static json_t *residuals_json(ScoredRow *rows, size_t count)
{
    qsort(rows, count, sizeof *rows, by_residual);
    json_t *points = json_array();
    size_t shown = MIN(count, MAX_RESIDUAL_POINTS);
    for (size_t i = 0; i < shown; i++) {
        const ScoredRow *row = &rows[i ? i * (count - 1) / (shown - 1) : 0];
        json_array_append_new(points, json_pack("{so so}", "actual", number_json(row->truth),
                                                "predicted", number_json(row->predicted)));
    }
    return json_pack("{so so}", "quantiles", quantiles_json(rows, count), "points", points);
}

json_t *report_charts(const Labels *labels, ScoredRow *rows, size_t count, const Sigmoid *sigmoid)
{
    if (!labels->count)
        return json_pack("{so}", "residuals", residuals_json(rows, count));
    json_t *charts = json_object();
    if (labels->count <= MAX_CONFUSED_CLASSES)
        json_object_set_new(charts, "confusion", confusion_json(labels, rows, count));
    if (labels->count > 2)
        return charts;

    json_auto_t *roc = json_array();
    if (!isnan(trace_roc(labels, rows, count, roc)))
        json_object_set(charts, "roc", roc);
    if (sigmoid)
        json_object_set_new(charts, "calibration", calibration_json(labels, rows, count, *sigmoid));
    return charts;
}
