/* The earlier model of a job with warm_start, as an SVM of the job's own rows, columns and classes.
 * It is only where the solver begins, so a mistake in it could cost nothing but time. */
#pragma once

#include "core/train/fitted_svm.h"

/* The workspace must be loaded for the run's rows. Clear the SVM even after a failure. */
MUST_CHECK bool warm_start_svm(FittedSvm *warm, JobRun *run, Fault *fault);
