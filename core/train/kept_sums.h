/* A model with one decision function keeps that function's sum at each of its training rows.
 * Computing those again would be most of the work of many warm starts. */
#pragma once

#include "core/train/fitted_svm.h"
#include "core/train/seen_rows.h"

/* The sums for the model of the run's own SVM, for g_free(); or NULL if it is to keep none. */
MUST_CHECK bool sums_to_keep(float **sums, const FittedSvm *svm, const JobRun *run, Fault *fault);

/* Gives a fit of the run's rows the earlier model's coefficients and sums, if those still hold:
 * rows have only been appended, and the kernel values among the earlier ones are as they were.
 * `vector_at` is as vectors_among_rows() gives it. */
MUST_CHECK bool take_kept_sums(Fit *fit, const JobRun *run, const SeenRows *seen,
                               const uint32_t *vector_at, Fault *fault);
