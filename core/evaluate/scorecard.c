#include "core/evaluate/scorecard.h"

#include <math.h>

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
    double roc_auc;

    double squared_error;
    double absolute_error;
    /* Running means, and sums of products about them, which a large offset does not spoil. */
    double truth_mean, predicted_mean;
    double truth_squares, predicted_squares, products;

    ClassScore class[]; /* and one more, for labels that the model lacks */
};

Scorecard *scorecard_new(const Labels *labels)
{
    Scorecard *card = g_malloc0(sizeof *card + (labels->count + 1) * sizeof(ClassScore));
    card->labels = labels;
    return card;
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

static double f1_of(const ClassScore *score)
{
    return 2 * score->both / (score->truly + score->predicted);
}

void scorecard_set_roc_auc(Scorecard *card, double area)
{
    card->ranked = true;
    card->roc_auc = area;
}

double scorecard_roc_auc(const Scorecard *card)
{
    return card->ranked ? card->roc_auc : NAN;
}

double scorecard_accuracy(const Scorecard *card)
{
    double right = 0;
    for (size_t c = 0; c < card->labels->count; c++)
        right += card->class[c].both;
    return fmin(right / card->weight, 1);
}

double scorecard_mean_recall(const Scorecard *card)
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

double scorecard_mae(const Scorecard *card)
{
    return card->absolute_error / card->weight;
}

double scorecard_r2(const Scorecard *card)
{
    return 1 - card->squared_error / card->truth_squares;
}

double scorecard_f1(const Scorecard *card)
{
    if (card->labels->count == 2)
        return f1_of(&card->class[labels_positive(card->labels)]);
    double sum = 0, count = 0;
    for (size_t c = 0; c < card->labels->count; c++) {
        double f1 = f1_of(&card->class[c]);
        sum += isnan(f1) ? 0 : f1;
        count += !isnan(f1);
    }
    return sum / count;
}

static json_t *class_json(const Scorecard *card, size_t c)
{
    const ClassScore *score = &card->class[c];
    return json_pack("{so sI so so so}",                                       //
                     "label", label_json(card->labels, c),                     //
                     "rows", (json_int_t)score->rows,                          //
                     "precision", number_json(score->both / score->predicted), //
                     "recall", number_json(score->both / score->truly),        //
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
    return json_pack("{sI sI so so so so* so so so*}",                              //
                     "rows", (json_int_t)card->rows,                                //
                     "correct", (json_int_t)card->correct,                          //
                     "accuracy", number_json(scorecard_accuracy(card)),             //
                     "balanced_accuracy", number_json(scorecard_mean_recall(card)), //
                     "f1", number_json(scorecard_f1(card)),                         //
                     "positive", positive,                                          //
                     "baseline", number_json(fmin(commonest / card->weight, 1)),    //
                     "classes", classes,                                            //
                     "roc_auc", card->ranked ? number_json(card->roc_auc) : NULL);
}

static json_t *regression_json(const Scorecard *card)
{
    double correlation = card->products / sqrt(card->truth_squares) / sqrt(card->predicted_squares);
    return json_pack("{sI so so so so so}",                                         //
                     "rows", (json_int_t)card->rows,                                //
                     "mse", number_json(scorecard_mse(card)),                       //
                     "mae", number_json(scorecard_mae(card)),                       //
                     "r2", number_json(scorecard_r2(card)),                         //
                     "squared_correlation", number_json(correlation * correlation), //
                     "baseline", number_json(card->truth_squares / card->weight));
}

json_t *scorecard_json(const Scorecard *card)
{
    return card->labels->count ? classification_json(card) : regression_json(card);
}
