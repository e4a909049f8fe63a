/* Compares predictions with the truth. A row of weight 2 counts as two rows. */
#pragma once

#include "core/model/labels.h"

/* What a model made of one labelled row. Classes are given by index. */
typedef struct {
    double truth;
    double predicted;
    double decision; /* its first machine's value, perhaps rounded */
    double weight;
} Verdict;

typedef struct Scorecard Scorecard;

/* Without labels it is a regression's. They must outlive the card. */
Scorecard *scorecard_new(const Labels *labels);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Scorecard, g_free)

/* Targets, or classes by index. A true class of labels->count is one that the model lacks. */
void scorecard_add(Scorecard *card, double truth, double predicted, double weight);

/* docs/models.md lists the members. A figure that is undefined is null. */
json_t *scorecard_json(const Scorecard *card);
