/* Fits an SVM with the solver "qr", in this process or in several. One factor serves all pairs. */
#pragma once

#include "core/train/solver.h"

/* Settles the default rank, and refuses a model that would be too large. */
MUST_CHECK bool qr_settle(JobSpec *spec, size_t rows, size_t features, size_t classes,
                          Fault *fault);
QrSettings qr_settings(const JobSpec *spec);

MUST_CHECK bool qr_fit(FittedSvm *svm, JobRun *run, const WeightedRows *rows, const FittedSvm *warm,
                       Fault *fault);

/* Takes the model's fits, and lays its landmarks out as support vectors. `are_rows` says that their
 * origins are rows of the training set. */
MUST_CHECK bool qr_assemble(FittedSvm *svm, QrModel *model, const JobSpec *spec, size_t classes,
                            bool are_rows, Fault *fault);

void qr_report(const JobSpec *spec, const FittedSvm *svm, json_t *result, json_t *warnings);
