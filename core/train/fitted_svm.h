/* A trained SVM before it is packed as a model: a fit for each pair of classes, or a single one. */
#pragma once

#include "core/run/job_run.h"

typedef struct {
    size_t pairs;
    Fit *fits;         /* by pair; all zeros but rho, if the rows lack one of the pair's classes */
    const RowSet *set; /* to which the fits' coefficients and sums belong; it is only compared */

    /* Usually `functions` only counts its support vectors, which are the rows `source_row` of
     * `source`. With a NULL `source` it holds them, in `own_vectors`. */
    DecisionFunctions functions;
    const AccelMatrix *source;
    Matrix own_vectors;
    uint32_t *source_row;
    uint64_t *class_start;
    double *coef;
    double *rho;

    void *details; /* whatever the solver keeps for its report, without pointers, for g_free() */
    size_t details_size;
} FittedSvm;

/* Fits these rows with the job's solver, for which the workspace must be loaded. It may begin at
 * `warm`, unless that is NULL: a fit by the same job, of other rows or at a smaller c, or the model
 * of warm_start. */
MUST_CHECK bool fitted_svm_train(FittedSvm *svm, JobRun *run, const RowSet *set,
                                 const FittedSvm *warm, Fault *fault);

/* One of several SVMs, whose settings and loaded workspace may differ from the run's. */
typedef struct {
    const JobSpec *spec;
    Workspace *workspace;
    const RowSet *set;
} SvmRequest;

/* The same for several at once, with a solver that has `fit_together`. Clear them all even after a
 * failure. */
MUST_CHECK bool fitted_svms_train(FittedSvm *svms, JobRun *run, const SvmRequest *requests,
                                  size_t count, const FittedSvm *warm, Fault *fault);

/* Over all pairs: sums, and the largest gap and audit error. */
Fit fitted_svm_totals(const FittedSvm *svm);
void fitted_svm_clear(FittedSvm *svm);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(FittedSvm, fitted_svm_clear)
