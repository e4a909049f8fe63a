/* What a prediction asks for, how many rows to predict at a time, and what that will take. */
#pragma once

#include "core/data/dataset.h"
#include "core/predict/scored_rows.h"

/* Zeros ask for labels or targets alone, computed on the calling thread. */
typedef struct {
    Accel *accel; /* for large batches */
    bool decision_values;
    bool probabilities;        /* refused if the model has none */
    bool label_by_probability; /* with `probabilities`, LIBSVM's -b 1: the likeliest class wins */
    const double *threshold;   /* in place of the model's own, or NULL */
    ScoredRows *scored;        /* gets every labelled row, unless it is NULL */
    FitMonitor monitor;        /* asked before each batch, with no progress to tell */
} PredictOptions;

/* A batch's answers take about so much text at most, and so do its ids. */
#define BATCH_TEXT_BYTES (2 << 20)
/* Multiply-adds that take about a millisecond: too few to be worth handing to another thread. */
#define SLIGHT_WORK 1e7

typedef struct {
    size_t rows;          /* in a batch, at most */
    size_t memory;        /* that a batch needs, its text included */
    double work;          /* multiply-adds for all the rows, roughly */
    size_t input_text;    /* bytes of text features after which a batch ends */
    size_t report_memory; /* that scoring the rows needs, beside the batches */
    DecisionNeed need;
} BatchPlan;

/* `row_text` is the most bytes that the caller will write for a row, its id apart. With `threads`,
 * the batches are for so many to share, and are short enough for them to take turns with other
 * work. With 0, they are as large as suits the options' device. It reads no rows. */
BatchPlan batch_plan(const Model *model, const Dataset *rows, const PredictOptions *options,
                     size_t row_text, unsigned threads);

/* The decision values and probabilities that each row gets. */
static inline size_t predict_numbers(const Model *model, const PredictOptions *options)
{
    return (options->decision_values ? function_count(&model->functions) : 0) +
           (options->probabilities ? model->labels.count : 0);
}
