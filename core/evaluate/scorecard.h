/* Compares predictions with the truth. A row of weight 2 counts as two rows. */
#pragma once

#include "core/model/labels.h"

/* A labelled row and the model's answer. Classes are given by index. */
typedef struct {
    double truth; /* first, to be sorted by */
    double predicted;
    double decision; /* its first decision value, perhaps rounded */
    double weight;
} ScoredRow;

typedef struct Scorecard Scorecard;

/* Without labels it is a regression's. They must outlive the card. */
Scorecard *scorecard_new(const Labels *labels);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Scorecard, g_free)

/* Targets, or classes by index. A true class of labels->count is one that the model lacks. */
void scorecard_add(Scorecard *card, double truth, double predicted, double weight);

/* The area needs all the rows at once, so report_scorecard() computes it. */
void scorecard_set_roc_auc(Scorecard *card, double area);

/* A figure that is undefined is not finite. */
double scorecard_accuracy(const Scorecard *card);
double scorecard_mean_recall(const Scorecard *card);
/* The positive class's, or with more than two, the mean of those that occur or are predicted. */
double scorecard_f1(const Scorecard *card);
double scorecard_roc_auc(const Scorecard *card);
double scorecard_mse(const Scorecard *card);
double scorecard_mae(const Scorecard *card);
double scorecard_r2(const Scorecard *card);

/* docs/models.md lists the members. A figure that is undefined is null. */
json_t *scorecard_json(const Scorecard *card);
