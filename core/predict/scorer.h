/* Compares predictions with the rows' own labels. */
#pragma once

#include "core/data/dataset.h"
#include "core/predict/scored_rows.h"

typedef struct Scorer Scorer;

/* Whether the rows have labels that the model's predictions can be compared with. */
bool can_score(const Model *model, const Dataset *rows);
/* What a scorer that keeps a sample comes to hold; 0 if there can be none. */
size_t scorer_memory(const Model *model, const Dataset *rows);

/* It keeps every row in `all`, or else a sample for its curves. All three must outlive it. */
Scorer *scorer_new(const Model *model, const Dataset *rows, ScoredRows *all, Fault *fault);
void scorer_free(Scorer *scorer);

/* A class is given by its index. */
void scorer_add(Scorer *scorer, size_t row, double predicted, const DecisionBlock *block,
                size_t in_block);
/* Once every row is added: the report that docs/scores.md describes. */
json_t *scorer_report(Scorer *scorer, json_t *warnings, Fault *fault);
