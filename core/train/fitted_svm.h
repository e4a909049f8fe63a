/* Trains one model: a machine for each pair of classes, or a single one. */
#pragma once

#include "core/run/job_run.h"

typedef struct {
    size_t pairs;
    Fit *fits; /* by pair; zeros, but for rho, where the sample lacks one of its classes */

    /* Of its vectors, only their number: they are the rows source_row of the runner's. */
    DecisionFunctions functions;
    uint32_t *source_row;
    uint64_t *class_start;
    double *coef;
    double *rho;

    /* Only from the solver qr, whose functions do have their vectors: these may be no rows. */
    json_t *qr; /* its part of the result */
    Matrix own_vectors;
} Machines;

/* The session must be loaded for this sample. `warm` is NULL, or was trained on the same sample
 * by a job that differs only in a c no larger. */
MUST_CHECK bool machines_train(Machines *machines, Session *session, const Sample *sample,
                               const Machines *warm, Fault *fault);
void machines_clear(Machines *machines);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Machines, machines_clear)
