#include "core/model/score.h"

#include "core/data/warning.h"

/* Finds the model's class for a label of the rows, though one may be text and the other a number:
 * a model of the labels "1", "2" and "other" may be given a file that has only 1 and 2. */
typedef struct {
    LabelIndex *index;
    size_t *class; /* by place in the index; NULL if that is the class */
} Translation;

static void translation_clear(Translation *translation)
{
    g_free(translation->index);
    g_free(translation->class);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Translation, translation_clear)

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

static void score_row(Scorecard *card, const Dataset *rows, const Prediction *prediction,
                      size_t row, double truth)
{
    double weight = rows->weight ? rows->weight[row] : 1;
    scorecard_add(card, truth, prediction->y[row], weight);
    if (prediction->verdicts)
        prediction->verdicts[row] =
            (Verdict){truth, prediction->y[row], prediction->verdicts[row].decision, weight};
}

static void score_classes(Scorecard *card, const Labels *labels, const Dataset *rows,
                          const Prediction *prediction)
{
    g_auto(Translation) translation = translation_of(labels, rows);
    size_t unknown = 0;
    for (size_t row = 0; row < prediction->rows; row++) {
        size_t place = label_index_find(translation.index, rows->y[row]);
        size_t truth = translation.class ? translation.class[place] : place;
        unknown += truth == labels->count && (!rows->weight || rows->weight[row] > 0);
        score_row(card, rows, prediction, row, truth);
    }
    if (unknown)
        warning_add(prediction->warnings, "unknown_labels",
                    "%zu of %zu rows have a label that the model never predicts, and count as "
                    "wrong in the metrics",
                    unknown, prediction->rows);
}

json_t *prediction_score(const Model *model, const Dataset *rows, const Prediction *prediction)
{
    if (rows->labels == LABELS_NONE || model->type == SVM_KMEANS)
        return NULL;
    if (!model->labels.count && rows->labels == LABELS_TEXT) {
        warning_add(prediction->warnings, "unknown_labels",
                    "the rows' labels are text, so a regression has no metrics for them");
        return NULL;
    }
    g_autoptr(Scorecard) card = scorecard_new(&model->labels);
    if (model->labels.count)
        score_classes(card, &model->labels, rows, prediction);
    else
        for (size_t row = 0; row < prediction->rows; row++)
            score_row(card, rows, prediction, row, rows->y[row]);
    return scorecard_json(card);
}
