/* Predicts a batch of rows at a time, so that memory does not grow with their number.
 *
 * predictor_run() does it all on one thread. To use more, one thread takes the batches with
 * predictor_next(), and hands them back in the same order with predictor_tally(). In between, any
 * threads may compute any number of them at once. */
#pragma once

#include "core/model/centres.h"
#include "core/predict/batch_plan.h"
#include "core/predict/decision.h"
#include "core/predict/ranges.h"
#include "core/predict/scorer.h"

/* Starts as {0}, serves one predictor, and keeps its memory from one batch to the next. */
typedef struct {
    size_t first; /* among all the rows */
    size_t rows;
    const char *ids; /* as in a Dataset, from the batch's first row on */

    double *y;           /* a target, a cluster, or a class by its index */
    DecisionBlock block; /* its values are exact if they were asked for */
    double *probability; /* [row * classes + class], if asked of a model with classes */
    RangeCheck ranges;

    /* Working space. */
    Matrix renumbered;
    Matrix encoded;
    Matrix scaled;
    double *coupling;
    Centres centres;
} Batch;

void batch_clear(Batch *batch);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Batch, batch_clear)

/* Starts as {0}. */
typedef struct {
    const Model *model;
    const Dataset *rows; /* matched to the model */
    PredictOptions options;
    BatchPlan plan;
    json_t *warnings; /* these three are complete after predictor_finish() */
    json_t *report;   /* NULL unless the rows have labels to compare with */
    json_t *metrics;  /* a member of that */

    Dataset *matched;
    Scorer *scorer;
    RangeCheck ranges;
    size_t next_row;
    const char *next_id;
} Predictor;

/* Refuses rows and options that do not suit the model. The last two numbers are batch_plan()'s. */
MUST_CHECK bool predictor_init(Predictor *predictor, const Model *model, const Dataset *rows,
                               const PredictOptions *options, size_t row_text, unsigned threads,
                               Fault *fault);
/* What predictor_init() takes for a copy of a table that was not read for this model. */
size_t predictor_match_memory(const Model *model, const Dataset *rows);
void predictor_clear(Predictor *predictor);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Predictor, predictor_clear)

/* Gives the batch the next rows, or returns false if there are no more. */
bool predictor_next(Predictor *predictor, Batch *batch);
MUST_CHECK bool predictor_compute(const Predictor *predictor, Batch *batch, Fault *fault);
/* Its first step: the batch's rows, numbered and scaled as the model's vectors are. */
MUST_CHECK bool predictor_vectors(const Predictor *predictor, Batch *batch, AccelMatrix *x,
                                  Fault *fault);
/* Counts the batch towards the metrics and warnings. */
void predictor_tally(Predictor *predictor, const Batch *batch);
MUST_CHECK bool predictor_finish(Predictor *predictor, Fault *fault);
/* The threshold that its predictions follow, or NULL if the model has none. */
json_t *predictor_threshold_json(const Predictor *predictor);

/* Those four for all the rows. Each computed batch goes to `visit`, unless that is NULL. */
typedef bool BatchVisitor(void *context, const Predictor *predictor, const Batch *batch,
                          Fault *fault);
MUST_CHECK bool predictor_run(Predictor *predictor, BatchVisitor *visit, void *context,
                              Fault *fault);

static inline bool predictor_gives_probabilities(const Predictor *predictor)
{
    return predictor->options.probabilities && predictor->model->labels.count;
}
