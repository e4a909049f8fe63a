/* Inside a JobRunner: the training set as the solver sees it. */
#pragma once

#include "core/job/run.h"
#include "core/job/sample.h"

struct JobRunner {
    Accel *accel;

    /* What the Gram was made from. */
    const Dataset *dataset;
    AccelKernel kernel;
    Precision precision;
    Scaler scaler;

    Gram *gram;
    AccelMatrix x;       /* all of the dataset's rows, scaled */
    AccelMatrix vectors; /* what a model keeps of each: the same, or only its serial number */
    Matrix rewritten;    /* holds x, unless the dataset does */
    Matrix serials;
};

/* Makes the Gram for a fit on this sample, which alone decides the scaling, or keeps the last. */
MUST_CHECK bool runner_load(JobRunner *runner, const JobSpec *spec, const Dataset *train,
                            const Sample *sample, Fault *fault);

/* A precomputed kernel may come as a bare square matrix, as scikit-learn takes it. */
static inline bool lacks_serials(const Dataset *dataset)
{
    return dataset->positional && dataset->base == 1;
}
