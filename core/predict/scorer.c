#include "core/predict/scorer.h"

#include "core/base/random.h"
#include "core/base/warning.h"
#include "core/evaluate/assessment.h"
#include "core/evaluate/ranking.h"
#include "core/evaluate/report.h"
#include "core/model/threshold.h"

/* The limits of the sample, which keep a prediction's memory from growing with its rows. */
#define MOST_KEPT_ROWS 100000
#define MOST_KEPT_CLASS_SCORES 600000

struct Scorer {
    const Model *model;
    const Dataset *rows;
    LabelIndex *index; /* finds a row's label; NULL for a regression */
    size_t *class;     /* the model's class for each place in the index; NULL if they are equal */
    Assessment *assessment;
    size_t unknown; /* rows with a label that the model lacks */
    size_t stride;  /* one row in so many is kept */
    ScoredRows *kept;
    ScoredRows sample;
};

/* One side's labels may be text and the other's numbers: a model of the labels "1", "2" and "other"
 * may be given a file that has only 1 and 2. */
static void match_labels(Scorer *scorer, const Labels *labels, const Dataset *rows)
{
    if (!labels->name && rows->labels == LABELS_NUMBER) {
        scorer->index = label_index_new(labels->value, labels->count);
        return;
    }

    g_autofree double *value = g_new(double, rows->class_count);
    size_t *class = scorer->class = g_new(size_t, rows->class_count + 1);
    for (size_t c = 0; c < rows->class_count; c++) {
        value[c] = rows->classes[c].label;
        class[c] = rows->labels == LABELS_TEXT
                       ? labels_find_text(labels, rows->label_names[(size_t)value[c]])
                       : labels_find_number(labels, value[c]);
    }
    class[rows->class_count] = labels->count;
    scorer->index = label_index_new(value, rows->class_count);
}

bool can_score(const Model *model, const Dataset *rows)
{
    return model->type != SVM_KMEANS &&
           (rows->labels == LABELS_NUMBER || (rows->labels == LABELS_TEXT && model->labels.count));
}

static size_t sample_size(const Labels *labels, const Dataset *rows)
{
    return MIN(rows->x.rows, MIN(MOST_KEPT_ROWS, MOST_KEPT_CLASS_SCORES / (labels->count + 1)));
}

size_t scorer_memory(const Model *model, const Dataset *rows)
{
    const Labels *labels = &model->labels;
    /* Sorting takes a second copy. */
    size_t row = sizeof(ScoredRow) + 2 * sizeof(RankedRow) + labels->count * sizeof(double);
    return can_score(model, rows)
               ? sample_size(labels, rows) * row + assessment_memory(labels, rows->x.rows)
               : 0;
}

Scorer *scorer_new(const Model *model, const Dataset *rows, ScoredRows *all, Fault *fault)
{
    const Labels *labels = &model->labels;
    size_t stride = all ? 1 : divide_up(rows->x.rows, sample_size(labels, rows));
    Scorer *scorer = g_new(Scorer, 1);
    *scorer = (Scorer){model, rows, .assessment = assessment_new(labels), .stride = stride,
                       .kept = all ? all : &scorer->sample};
    if (labels->count)
        match_labels(scorer, labels, rows);
    if (scored_rows_reserve(scorer->kept, divide_up(rows->x.rows, stride), labels->count, true,
                            fault))
        return scorer;
    scorer_free(scorer);
    return NULL;
}

void scorer_free(Scorer *scorer)
{
    g_free(scorer->index);
    g_free(scorer->class);
    assessment_free(scorer->assessment);
    scored_rows_clear(&scorer->sample);
    g_free(scorer);
}

void scorer_add(Scorer *scorer, size_t row, double predicted, const DecisionBlock *block,
                size_t in_block)
{
    const Dataset *rows = scorer->rows;
    ScoredRow result = {rows->y[row], predicted, .weight = row_weight(rows, row), .row = row};
    if (result.weight == 0)
        return;
    if (rows->group)
        result.group = MAX((uint32_t)rows->group[row], 1);
    if (scorer->index) {
        size_t place = label_index_find(scorer->index, result.truth);
        size_t truth = scorer->class ? scorer->class[place] : place;
        scorer->unknown += truth == scorer->model->labels.count;
        result.truth = truth;
    }
    assessment_add(scorer->assessment, &result);
    /* A random row of each stride, in case the labels come in a cycle. */
    size_t stride = scorer->stride;
    if (stride == 1 || row % stride == random_mix(row / stride) % stride)
        scored_rows_add(scorer->kept, result, block, in_block);
}

json_t *scorer_report(Scorer *scorer, json_t *warnings, Fault *fault)
{
    const Model *model = scorer->model;
    const ScoredRows *kept = scorer->kept;
    if (scorer->unknown)
        warning_add(warnings, WARN_UNKNOWN_LABELS,
                    "%zu of %zu rows have a label that the model never predicts, and count as "
                    "wrong in the metrics",
                    scorer->unknown, scorer->rows->x.rows);
    if (!assessment_finish(scorer->assessment, kept->rows, kept->count, fault))
        return NULL;
    json_auto_t *report =
        json_pack("{ss so*}", "source", "prediction", "sampled_rows",
                  scorer->stride > 1 ? json_integer((json_int_t)kept->count) : NULL);
    json_object_update_new(report, assessment_report(scorer->assessment));
    return report_add_charts(report, scorer->assessment, &model->labels, kept->rows, kept->count,
                             model_sigmoid(model, &(Sigmoid){0}), fault)
               ? json_incref(report)
               : NULL;
}
