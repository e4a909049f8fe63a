/* Compares predictions with the truth. A row of weight 2 counts as two rows. */
#pragma once

#include "core/model/labels.h"

typedef struct Scorecard Scorecard;

/* Without labels it is a regression's. They must outlive the card. */
Scorecard *scorecard_new(const Labels *labels);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Scorecard, g_free)

/* Targets, or classes by index. A true class of labels->count is one that the model lacks. */
void scorecard_add(Scorecard *card, double truth, double predicted, double weight);

/* {rows, correct, accuracy, balanced_accuracy, baseline, classes: [{label, rows, precision,
 * recall}]} or {rows, mse, mae, r2, squared_correlation, baseline}. What is undefined is null. */
json_t *scorecard_json(const Scorecard *card);
