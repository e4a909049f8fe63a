/* What a task has done so far, in a form from which another attempt can go on: its finished SVMs,
 * and for those under way the finished pairs and the state of the running ones. The next attempt
 * starts from the top, and finds each SVM here by its rows and settings. */
#pragma once

#include "core/solver/keeper.h"
#include "core/train/fitted_svm.h"

/* `task` is any text that tells this task from all others. */
Checkpoint *checkpoint_new(const char *task);
void checkpoint_free(Checkpoint *checkpoint);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Checkpoint, checkpoint_free)

/* Takes over what an earlier attempt wrote. Returns false, and takes nothing, if that is damaged,
 * or comes from another task or release. */
bool checkpoint_read(Checkpoint *checkpoint, const void *bytes, size_t size);
/* How long it took to compute what it holds. */
double checkpoint_seconds(Checkpoint *checkpoint);

/* These four are for the job's monitor. Running fits answer within a fraction of a second. */
void checkpoint_ask(Checkpoint *checkpoint);
bool checkpoint_is_answered(Checkpoint *checkpoint);
/* Whether it holds anything that has not been written. */
bool checkpoint_has_changed(Checkpoint *checkpoint);
MUST_CHECK bool checkpoint_write(Checkpoint *checkpoint, const Sink *sink, Fault *fault);

/* One SVM's place in the checkpoint. These take NULL for a job that has none. */
typedef struct KeptSvm KeptSvm;

/* For the run's present settings. The run's clock advances by the time that was spent before. */
KeptSvm *kept_svm_open(JobRun *run, const RowSet *set);
/* Fills in an SVM that an earlier attempt finished, if there is one. */
bool kept_svm_recall(const KeptSvm *kept, JobRun *run, FittedSvm *svm);
/* One for each pair of classes, and at least one for each class; or NULL. */
FitKeeper *kept_svm_keepers(const KeptSvm *kept);
/* `svm` is NULL after a failure. */
void kept_svm_close(KeptSvm *kept, const JobRun *run, const FittedSvm *svm);
