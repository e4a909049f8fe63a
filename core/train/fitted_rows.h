/* Scores rows that an SVM was fitted to from the solver's own sums, with no kernel value. */
#pragma once

#include "core/evaluate/scorecard.h"
#include "core/train/fitted_svm.h"

/* `svm` is a classifier or regression of all the run's rows, and `some` is a part of those. Writes
 * the rows that the sums settle, takes them out of `some`, and returns how many there are. */
size_t score_fitted_rows(const JobRun *run, const FittedSvm *svm, RowSet *some, ScoredRow *scored);
