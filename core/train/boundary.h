/* Finds the decision value that a job's `threshold` stands for, from rows that were held out. Rows
 * above that boundary are predicted to be of the first class. */
#pragma once

#include "core/train/calibrate.h"
#include "core/train/evaluate.h"

/* Finds the boundary for these rows, and predicts them anew. The best boundary flatters the rows
 * that chose it, so with several `folds` each is predicted by the one that the others choose. */
MUST_CHECK bool boundary_fit(const JobSpec *spec, const Labels *labels, ScoredRow *rows,
                             size_t count, size_t folds, double *boundary, Fault *fault);

/* Moves an SVM's boundary to the job's threshold, and leaves every row's probability as it was. */
MUST_CHECK bool boundary_move(const JobRun *run, FittedSvm *svm, Calibration *calibration,
                              Evaluation *validation, Fault *fault);
