/* On a device that advances many fits at once, SVMs that would take turns are fitted ahead,
 * together, and handed out in their turns. If one of them fails or time runs out, each is fitted
 * alone in its turn, and so gets the outcome that it would have had anyway. */
#pragma once

#include "core/train/fitted_svm.h"

enum {
    MOST_SVMS_TOGETHER = 16
};

/* Holds the SVMs of the turns from `first` up to `end`. It starts as {0}. */
typedef struct {
    size_t first, end;
    bool fitted;
    FittedSvm svms[MOST_SVMS_TOGETHER];
    double seconds_each;
} SvmBatch;

void svm_batch_clear(SvmBatch *batch);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SvmBatch, svm_batch_clear)

/* How many of the job's SVMs go together. It is 1 where there are no batches. */
size_t svm_batch_limit(const JobRun *run);

/* Each begins a new batch at this turn, unless the last one covers it or there is nothing to gain.
 * They fail only at a cancel or a device's fault. */

/* The turns are the run's folds. */
MUST_CHECK bool svm_batch_folds(SvmBatch *batch, JobRun *run, size_t turn, size_t folds,
                                const FittedSvm *warm, Fault *fault);
/* `specs` are those of this turn and of the next ones, and agree on the loaded workspace. */
MUST_CHECK bool svm_batch_specs(SvmBatch *batch, JobRun *run, size_t turn, const JobSpec *specs,
                                size_t count, const RowSet *set, Fault *fault);

/* As fitted_svm_train(), but takes the turn's SVM from the batch if it is there. */
MUST_CHECK bool svm_batch_train(SvmBatch *batch, size_t turn, FittedSvm *svm, JobRun *run,
                                const RowSet *set, const FittedSvm *warm, Fault *fault);
