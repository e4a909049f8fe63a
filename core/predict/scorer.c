#include "core/predict/scorer.h"

#include "core/base/warning.h"

/* Finds the model's class for a label of the rows, though one may be text and the other a number:
 * a model of the labels "1", "2" and "other" may be given a file that has only 1 and 2. */
typedef struct {
    LabelIndex *index;
    size_t *class; /* by place in the index; NULL if that is the class */
} Translation;

struct Scorer {
    const Labels *labels;
    const Dataset *rows;
    Translation translation; /* zeros for a regression */
    Scorecard *card;
    size_t unknown; /* rows with a label that the model lacks */
};

static Translation translation_of(const Labels *labels, const Dataset *rows)
{
    if (!labels->name && rows->labels == LABELS_NUMBER)
        return (Translation){label_index_new(labels->value, labels->count), NULL};

    g_autofree double *value = g_new(double, rows->class_count);
    size_t *class = g_new(size_t, rows->class_count + 1);
    for (size_t c = 0; c < rows->class_count; c++) {
        value[c] = rows->classes[c].label;
        class[c] = rows->labels == LABELS_TEXT
                       ? labels_find_text(labels, rows->label_names[(size_t)value[c]])
                       : labels_find_number(labels, value[c]);
    }
    class[rows->class_count] = labels->count;
    return (Translation){label_index_new(value, rows->class_count), class};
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
        scorer->translation = translation_of(labels, rows);
    return scorer;
}

void scorer_free(Scorer *scorer)
{
    g_free(scorer->translation.index);
    g_free(scorer->translation.class);
    g_free(scorer->card);
    g_free(scorer);
}

ScoredRow scorer_add(Scorer *scorer, size_t row, double predicted)
{
    const Dataset *rows = scorer->rows;
    const Translation *translation = &scorer->translation;
    ScoredRow result = {.truth = rows->y[row],
                        .predicted = predicted,
                        .weight = rows->weight ? rows->weight[row] : 1};
    if (translation->index) {
        size_t place = label_index_find(translation->index, result.truth);
        size_t truth = translation->class ? translation->class[place] : place;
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
