#include "core/evaluate/scorecard.h"

#include <math.h>
#include <string.h>

typedef struct {
    size_t rows;
    double truly; /* these three are weights */
    double predicted;
    double both;
} ClassScore;

struct Scorecard {
    const Labels *labels;
    size_t rows;
    size_t correct;
    double weight;
    bool ranked;
    Areas areas;

    double squared_error;
    double absolute_error;
    double relative_error;
    /* Running means, and sums of products about them, which a large offset does not spoil. */
    double truth_mean, predicted_mean;
    double truth_squares, predicted_squares, products;

    ClassScore class[]; /* and one more, for labels that the model lacks */
};

size_t scorecard_bytes(const Labels *labels)
{
    return sizeof(Scorecard) + (labels->count + 1) * sizeof(ClassScore);
}

Scorecard *scorecard_new(const Labels *labels)
{
    Scorecard *card = g_malloc0(scorecard_bytes(labels));
    card->labels = labels;
    return card;
}

void scorecard_reset(Scorecard *card)
{
    const Labels *labels = card->labels;
    memset(card, 0, scorecard_bytes(labels));
    card->labels = labels;
}

static void add_class(Scorecard *card, size_t truth, size_t predicted, double weight)
{
    card->class[truth].rows++;
    card->class[truth].truly += weight;
    card->class[predicted].predicted += weight;
    if (truth == predicted) {
        card->class[truth].both += weight;
        card->correct++;
    }
}

static void add_target(Scorecard *card, double truth, double predicted, double weight)
{
    card->squared_error += weight * (truth - predicted) * (truth - predicted);
    card->absolute_error += weight * fabs(truth - predicted);
    card->relative_error += weight * fabs((truth - predicted) / truth);

    double truth_step = truth - card->truth_mean, predicted_step = predicted - card->predicted_mean;
    card->truth_mean += weight / card->weight * truth_step;
    card->predicted_mean += weight / card->weight * predicted_step;
    card->truth_squares += weight * truth_step * (truth - card->truth_mean);
    card->predicted_squares += weight * predicted_step * (predicted - card->predicted_mean);
    card->products += weight * truth_step * (predicted - card->predicted_mean);
}

void scorecard_add(Scorecard *card, double truth, double predicted, double weight)
{
    if (weight == 0)
        return;
    card->rows++;
    card->weight += weight;
    if (card->labels->count)
        add_class(card, (size_t)truth, (size_t)predicted, weight);
    else
        add_target(card, truth, predicted, weight);
}

static void merge_classes(Scorecard *card, const Scorecard *other)
{
    card->correct += other->correct;
    for (size_t c = 0; c <= card->labels->count; c++) {
        card->class[c].rows += other->class[c].rows;
        card->class[c].truly += other->class[c].truly;
        card->class[c].predicted += other->class[c].predicted;
        card->class[c].both += other->class[c].both;
    }
}

/* Chan's update. The card's weight does not include the other's yet. */
static void merge_targets(Scorecard *card, const Scorecard *other)
{
    card->squared_error += other->squared_error;
    card->absolute_error += other->absolute_error;
    card->relative_error += other->relative_error;

    double share = other->weight / (card->weight + other->weight), joint = share * card->weight;
    double truth_step = other->truth_mean - card->truth_mean;
    double predicted_step = other->predicted_mean - card->predicted_mean;
    card->truth_mean += share * truth_step;
    card->predicted_mean += share * predicted_step;
    card->truth_squares += other->truth_squares + joint * truth_step * truth_step;
    card->predicted_squares += other->predicted_squares + joint * predicted_step * predicted_step;
    card->products += other->products + joint * truth_step * predicted_step;
}

void scorecard_merge(Scorecard *card, const Scorecard *other)
{
    if (!other->rows)
        return;
    (card->labels->count ? merge_classes : merge_targets)(card, other);
    card->rows += other->rows;
    card->weight += other->weight;
}

void scorecard_set_areas(Scorecard *card, Areas areas)
{
    card->ranked = true;
    card->areas = areas;
}

double scorecard_roc_auc(const Scorecard *card)
{
    return card->ranked ? card->areas.roc_auc : NAN;
}

double scorecard_average_precision(const Scorecard *card)
{
    return card->ranked ? card->areas.average_precision : NAN;
}

double scorecard_rarest_share(const Scorecard *card)
{
    double rarest = card->weight;
    for (size_t c = 0; c < card->labels->count; c++)
        if (card->class[c].rows)
            rarest = fmin(rarest, card->class[c].truly);
    return rarest / card->weight;
}

double scorecard_accuracy(const Scorecard *card)
{
    double right = 0;
    for (size_t c = 0; c < card->labels->count; c++)
        right += card->class[c].both;
    return fmin(right / card->weight, 1);
}

double scorecard_balanced_accuracy(const Scorecard *card)
{
    double recalls = 0, present = 0;
    for (const ClassScore *score = card->class; score <= card->class + card->labels->count;
         score++) {
        recalls += score->rows ? score->both / score->truly : 0;
        present += score->rows > 0;
    }
    return recalls / present;
}

double scorecard_mse(const Scorecard *card)
{
    return card->squared_error / card->weight;
}

double scorecard_rmse(const Scorecard *card)
{
    return sqrt(scorecard_mse(card));
}

double scorecard_mape(const Scorecard *card)
{
    return card->relative_error / card->weight;
}

double scorecard_mae(const Scorecard *card)
{
    return card->absolute_error / card->weight;
}

double scorecard_r2(const Scorecard *card)
{
    return 1 - card->squared_error / card->truth_squares;
}

static double precision_of(const ClassScore *score)
{
    return score->both / score->predicted;
}

static double recall_of(const ClassScore *score)
{
    return score->both / score->truly;
}

static double f1_of(const ClassScore *score)
{
    return 2 * score->both / (score->truly + score->predicted);
}

/* As in scikit-learn, a class that occurs and is never predicted has a precision of 0. Otherwise a
 * search would do well to predict it in no fold but the easiest. */
static double over_classes(const Scorecard *card, double (*figure)(const ClassScore *score))
{
    const Labels *labels = card->labels;
    double sum = 0, count = 0;
    for (size_t c = 0; c < labels->count; c++) {
        const ClassScore *score = &card->class[c];
        if ((labels->count == 2 && c != labels_positive(labels)) ||
            score->truly + score->predicted == 0)
            continue;
        sum += score->both > 0 ? figure(score) : 0;
        count++;
    }
    return sum / count;
}

double scorecard_precision(const Scorecard *card)
{
    return over_classes(card, precision_of);
}

double scorecard_recall(const Scorecard *card)
{
    return over_classes(card, recall_of);
}

double scorecard_f1(const Scorecard *card)
{
    return over_classes(card, f1_of);
}

static json_t *class_json(const Scorecard *card, size_t c)
{
    const ClassScore *score = &card->class[c];
    return json_pack("{so sI so so so}",                            //
                     "label", label_json(card->labels, c),          //
                     "rows", (json_int_t)score->rows,               //
                     "precision", number_json(precision_of(score)), //
                     "recall", number_json(recall_of(score)),       //
                     "f1", number_json(f1_of(score)));
}

static json_t *classification_json(const Scorecard *card)
{
    json_t *classes = json_array();
    double commonest = 0;
    for (size_t c = 0; c < card->labels->count; c++) {
        json_array_append_new(classes, class_json(card, labels_listed(card->labels, c)));
        commonest = fmax(commonest, card->class[c].truly);
    }
    json_t *positive =
        card->labels->count == 2 ? label_json(card->labels, labels_positive(card->labels)) : NULL;
    return json_pack("{sI sI so so so so so so* so so so* so*}",                          //
                     "rows", (json_int_t)card->rows,                                      //
                     "correct", (json_int_t)card->correct,                                //
                     "accuracy", number_json(scorecard_accuracy(card)),                   //
                     "balanced_accuracy", number_json(scorecard_balanced_accuracy(card)), //
                     "precision", number_json(scorecard_precision(card)),                 //
                     "recall", number_json(scorecard_recall(card)),                       //
                     "f1", number_json(scorecard_f1(card)),                               //
                     "positive", positive,                                                //
                     "baseline", number_json(fmin(commonest / card->weight, 1)),          //
                     "classes", classes,                                                  //
                     "roc_auc", card->ranked ? number_json(card->areas.roc_auc) : NULL,   //
                     "average_precision",
                     card->ranked ? number_json(card->areas.average_precision) : NULL);
}

static json_t *regression_json(const Scorecard *card)
{
    double correlation = card->products / sqrt(card->truth_squares) / sqrt(card->predicted_squares);
    return json_pack("{sI so so so so so so so}",                                   //
                     "rows", (json_int_t)card->rows,                                //
                     "mse", number_json(scorecard_mse(card)),                       //
                     "rmse", number_json(scorecard_rmse(card)),                     //
                     "mae", number_json(scorecard_mae(card)),                       //
                     "mape", number_json(scorecard_mape(card)),                     //
                     "r2", number_json(scorecard_r2(card)),                         //
                     "squared_correlation", number_json(correlation * correlation), //
                     "baseline", number_json(card->truth_squares / card->weight));
}

json_t *scorecard_json(const Scorecard *card)
{
    return card->labels->count ? classification_json(card) : regression_json(card);
}
