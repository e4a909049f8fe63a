/* A finished SVM of any solver, on its way through a checkpoint. Its fits keep only their figures.
 */
#pragma once

#include "core/solver/snapshot.h"
#include "core/train/fitted_svm.h"

void svm_snapshot(Snapshot *snapshot, const FittedSvm *svm);
/* For the run that made it, whose workspace is loaded as it was then. After a failure the SVM is
 * all zeros. */
bool svm_from_snapshot(FittedSvm *svm, SnapshotReader *reader, const JobRun *run);
