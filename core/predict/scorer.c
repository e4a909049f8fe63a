#include "core/predict/scorer.h"

#include "core/base/warning.h"

struct Scorer {
    const Labels *labels;
    const Dataset *rows;
    LabelIndex *index; /* finds a row's label; NULL for a regression */
    size_t *class;     /* the model's class for each place in the index; NULL if they are equal */
    Scorecard *card;
    size_t unknown; /* rows with a label that the model lacks */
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

Scorer *scorer_new(const Model *model, const Dataset *rows, json_t *warnings)
{
    const Labels *labels = &model->labels;
    if (rows->labels == LABELS_NONE || model->type == SVM_KMEANS)
        return NULL;
    if (!labels->count && rows->labels == LABELS_TEXT) {
        warning_add(warnings, WARN_UNKNOWN_LABELS,
                    "the rows' labels are text, so a regression has no metrics for them");
        return NULL;
    }
    Scorer *scorer = g_new(Scorer, 1);
    *scorer = (Scorer){.labels = labels, .rows = rows, .card = scorecard_new(labels)};
    if (labels->count)
        match_labels(scorer, labels, rows);
    return scorer;
}

void scorer_free(Scorer *scorer)
{
    g_free(scorer->index);
    g_free(scorer->class);
    g_free(scorer->card);
    g_free(scorer);
}

ScoredRow scorer_add(Scorer *scorer, size_t row, double predicted)
{
    const Dataset *rows = scorer->rows;
    ScoredRow result = {
        .truth = rows->y[row], .predicted = predicted, .weight = row_weight(rows, row)};
    if (scorer->index) {
        size_t place = label_index_find(scorer->index, result.truth);
        size_t truth = scorer->class ? scorer->class[place] : place;
        scorer->unknown += truth == scorer->labels->count && result.weight > 0;
        result.truth = truth;
    }
    scorecard_add(scorer->card, result.truth, predicted, result.weight);
    return result;
}

json_t *scorer_metrics(const Scorer *scorer, json_t *warnings)
{
    if (scorer->unknown)
        warning_add(warnings, WARN_UNKNOWN_LABELS,
                    "%zu of %zu rows have a label that the model never predicts, and count as "
                    "wrong in the metrics",
                    scorer->unknown, scorer->rows->x.rows);
    return scorecard_json(scorer->card);
}
