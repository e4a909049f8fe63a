/* A device, and the training set as the solver sees it there. It outlives a job, so that the next
 * fold or job with the same dataset, kernel, scaling and precision finds its rows loaded. */
#pragma once

#include "core/run/row_set.h"

typedef struct {
    Accel *accel;

    /* What the Gram was made from. */
    const Dataset *dataset;
    const Statistics *statistics; /* of that dataset */
    AccelKernel kernel;
    Precision precision;
    TrainingTexts texts;
    Encoder encoder;
    Scaler scaler;

    Gram *gram;
    AccelMatrix x;       /* all of the dataset's rows, scaled */
    AccelMatrix vectors; /* what a model keeps of each: the same, or only its serial number */
    Matrix encoded;      /* a table's rows, before scaling */
    Matrix rewritten;    /* holds x, if it is scaled or numbered */
    Matrix serials;
} Workspace;

/* `accel` must outlive the workspace. */
Workspace *workspace_new(Accel *accel);
/* Drops what it holds of the last training set. Call it, or free the workspace, before freeing that
 * Dataset. */
void workspace_forget(Workspace *workspace);
void workspace_free(Workspace *workspace);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Workspace, workspace_free)

/* Fits the preprocessing to these rows alone, and applies it to every row, in workspace->x. */
MUST_CHECK bool workspace_prepare(Workspace *workspace, const JobSpec *spec, const Dataset *train,
                                  const RowSet *set, Fault *fault);
/* The same, and makes the Gram, unless the last one will do. */
MUST_CHECK bool workspace_load(Workspace *workspace, const JobSpec *spec, const Dataset *train,
                               const RowSet *set, Fault *fault);
/* Whether two that are prepared for one dataset have come to the same preprocessing. */
bool workspace_has_same_rows(const Workspace *one, const Workspace *other);

/* What is known of a job's model before it is trained. */
Model model_shape(const JobSpec *spec, const Dataset *train);
/* The same, with the preprocessing that the workspace has fitted. */
Model workspace_draft(const Workspace *workspace, const JobSpec *spec);
