/* A job's held-out predictions, row by row, for users who want to read their model's mistakes. */
#pragma once

#include "core/base/sink.h"
#include "core/data/dataset.h"
#include "core/evaluate/scorecard.h"
#include "core/model/probability.h"

typedef struct {
    const Dataset *dataset; /* that the rows are in */
    const Labels *labels;
    ScoredRow *rows; /* both functions reorder them */
    size_t count;
    bool in_folds;
    const Sigmoid *sigmoid; /* of a model with two classes and probabilities; or NULL */
} HeldOut;

/* As CSV, in the dataset's order. */
MUST_CHECK bool held_out_write(const HeldOut *held, const Sink *sink, Fault *fault);
/* [{row, id, actual, predicted}] of a few wrong rows, the worst first. */
json_t *held_out_mistakes(const HeldOut *held);
