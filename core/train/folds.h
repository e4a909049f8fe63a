/* Computes the decision values of rows that an SVM was fitted without. */
#pragma once

#include "core/predict/decision.h"
#include "core/train/svm_batch.h"

typedef struct {
    const JobRun *run;
    size_t row; /* in the training set */
    size_t class;
    const DecisionBlock *block;
    size_t in_block;
    const double *values; /* its decision values, by pair */
} HeldRow;

typedef struct RowVisitor {
    DecisionNeed need; /* the first visitor's must do for the others too */
    void (*visit)(void *context, const HeldRow *row); /* or NULL */
    void *context;
    const struct RowVisitor *next; /* or NULL */
    /* Optional. fold_run() calls it after the fold's rows, while its workspace is still loaded. */
    bool (*visit_fold)(void *context, JobRun *run, const FittedSvm *svm, const RowSet *held,
                       Fault *fault);
} RowVisitor;

/* The workspace must still be loaded as it was for the SVM. */
MUST_CHECK bool decide_rows(JobRun *run, const FittedSvm *svm, const RowSet *held,
                            const RowVisitor *visitor, Fault *fault);

typedef struct {
    RowSet held;
    RowSet rest;
} Fold;

/* Fold `index` of `count`, of the run's rows. It loads the workspace for the rest. */
MUST_CHECK bool fold_open(Fold *fold, JobRun *run, size_t index, size_t count, Fault *fault);
/* For a fold whose rows have been chosen: whether the rest has any to learn from, and its loading.
 * Anomalies are taken out of the rest. */
bool fold_can_train(const Fold *fold, const JobRun *run);
MUST_CHECK bool fold_load(Fold *fold, JobRun *run, Fault *fault);
void fold_clear(Fold *fold);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Fold, fold_clear)

/* Opens a fold, trains on the rest, and visits its rows. Unless `whole` is NULL, training begins at
 * that fit of all the run's rows, less the fold's own. It ends by the same stopping rule as from
 * zero. The folds take their turns in order, with one batch. */
MUST_CHECK bool fold_run(JobRun *run, const FittedSvm *whole, size_t index, size_t count,
                         SvmBatch *batch, const RowVisitor *visitor, Fault *fault);
