#pragma once

#include "core/train/solver.h"

/* The `fit` of the solver linear. */
MUST_CHECK bool fit_weights(FittedSvm *svm, JobRun *run, const WeightedRows *rows,
                            const FittedSvm *warm, Fault *fault);
