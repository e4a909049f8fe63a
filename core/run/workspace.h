/* Inside a JobRunner: the training set as the solver sees it. */
#pragma once

#include "core/job/task.h"
#include "core/run/row_set.h"
#include "core/model/encoder.h"

struct JobRunner {
    Accel *accel;
    const Model *centres; /* lent for one job, or NULL */

    /* What the Gram was made from. */
    const Dataset *dataset;
    const Statistics *statistics; /* of that dataset */
    AccelKernel kernel;
    Precision precision;
    Encoder encoder;
    Scaler scaler;

    Gram *gram;
    AccelMatrix x;       /* all of the dataset's rows, scaled */
    AccelMatrix vectors; /* what a model keeps of each: the same, or only its serial number */
    Matrix encoded;      /* a table's rows, before scaling */
    Matrix rewritten;    /* holds x, if it is scaled or numbered */
    Matrix serials;
};

/* Fits the preprocessing to this sample alone, and applies it to every row, in runner->x. */
MUST_CHECK bool runner_prepare(JobRunner *runner, const JobSpec *spec, const Dataset *train,
                               const Sample *sample, Fault *fault);
/* The same, and makes the Gram, unless the last one will do. */
MUST_CHECK bool runner_load(JobRunner *runner, const JobSpec *spec, const Dataset *train,
                            const Sample *sample, Fault *fault);
