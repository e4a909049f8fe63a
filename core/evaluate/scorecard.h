/* Compares predictions with the truth. A row of weight 2 counts as two rows. */
#pragma once

#include "core/model/labels.h"

/* A labelled row and the model's answer. Classes are given by index. */
typedef struct {
    double truth; /* first, to be sorted by */
    double predicted;
    double decision; /* its first decision value, perhaps rounded */
    double weight;
    uint32_t row;   /* in its dataset */
    uint32_t fold;  /* of a cross-validation, from 0 */
    uint32_t group; /* from 1, and shared by rows that are not independent; 0 for a row alone */
    /* With more than two classes, how strongly the model favours each. NULL in all rows or none. */
    const double *class_scores;
} ScoredRow;

/* How well the rows are ordered: the areas under the ROC and the precision-recall curve. */
typedef struct {
    double roc_auc;
    double average_precision;
} Areas;

typedef struct Scorecard Scorecard;

/* Without labels it is a regression's. They must outlive the card. */
Scorecard *scorecard_new(const Labels *labels);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Scorecard, g_free)
size_t scorecard_bytes(const Labels *labels);
void scorecard_reset(Scorecard *card);

/* Targets, or classes by index. A true class of labels->count is one that the model lacks. */
void scorecard_add(Scorecard *card, double truth, double predicted, double weight);
/* Adds all of another card's rows. */
void scorecard_merge(Scorecard *card, const Scorecard *other);

/* These need all the rows at once: see ranking.h. */
void scorecard_set_areas(Scorecard *card, Areas areas);

/* The share of the weight that the rarest of the classes present has. */
double scorecard_rarest_share(const Scorecard *card);

/* A figure that is undefined is not finite. */
double scorecard_accuracy(const Scorecard *card);
double scorecard_balanced_accuracy(const Scorecard *card);
/* The positive class's, or with more than two, the mean of those that occur or are predicted. */
double scorecard_precision(const Scorecard *card);
double scorecard_recall(const Scorecard *card);
double scorecard_f1(const Scorecard *card);
double scorecard_roc_auc(const Scorecard *card);
double scorecard_average_precision(const Scorecard *card);
double scorecard_mse(const Scorecard *card);
double scorecard_rmse(const Scorecard *card);
double scorecard_mae(const Scorecard *card);
double scorecard_mape(const Scorecard *card);
double scorecard_r2(const Scorecard *card);

/* docs/scores.md lists the members. A figure that is undefined is null. */
json_t *scorecard_json(const Scorecard *card);
