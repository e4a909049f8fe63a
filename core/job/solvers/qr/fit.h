/* Trains a job's machines with the solver "qr", in this process or in several. */
#pragma once

#include "core/train/fitted_svm.h"

/* In place of the other solvers' fits. `weight` is by position, or NULL for ones. */
MUST_CHECK bool qr_machines_train(Machines *machines, Session *session, const Sample *sample,
                                  const double *weight, Fault *fault);

/* Takes the model's fits, and lays its landmarks out as support vectors. `are_rows` says that their
 * origins are rows of the training set. */
MUST_CHECK bool qr_machines_assemble(Machines *machines, QrModel *model, const JobSpec *spec,
                                     size_t classes, bool are_rows, Fault *fault);

/* Adds what is the solver's own to a job's result and warnings. */
void qr_report(const Machines *machines, json_t *result, json_t *warnings);
