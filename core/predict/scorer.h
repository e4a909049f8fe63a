/* Compares predictions with the rows' own labels. */
#pragma once

#include "core/data/dataset.h"
#include "core/evaluate/scorecard.h"
#include "core/model/model.h"

typedef struct Scorer Scorer;

/* NULL if there is nothing to compare. The model and the rows must outlive it. */
Scorer *scorer_new(const Model *model, const Dataset *rows, json_t *warnings);
void scorer_free(Scorer *scorer);

/* A class is given by its index. The result lacks its decision value. */
ScoredRow scorer_add(Scorer *scorer, size_t row, double predicted);
json_t *scorer_metrics(const Scorer *scorer, json_t *warnings);
