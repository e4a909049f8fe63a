/* A solver is one table of functions, in a file under core/job/solvers/. */
#pragma once

#include "core/train/fitted_svm.h"

/* The rows of one fit, with class_weight applied. */
typedef struct {
    const RowSet *set;
    double *weight;     /* by position, or NULL for ones */
    double *class_mass; /* the sum of each class's weights */
    FitKeeper *keepers; /* one for each decision function, or NULL: see core/solver/keeper.h */
} WeightedRows;

/* One of several SVMs to fill in. Its run has its settings and its workspace. */
typedef struct {
    FittedSvm *svm;
    const JobRun *run;
    const WeightedRows *rows;
} SvmOrder;

/* The cost of one fit. */
typedef struct {
    JobWork work;         /* but for the rows' shape and their loading */
    double host_bytes;    /* beyond what every solver needs */
    const char *shortcut; /* see JobNeeds */
} SolverCost;

typedef struct SolverFunctions {
    /* Optional. Refuses parameters that do not go together, and sets the solver's own defaults. */
    bool (*check)(JobSpec *spec, Fault *fault);
    /* Optional. The same against the dataset, without reading its rows. */
    bool (*resolve)(JobSpec *spec, const Dataset *train, const Classes *classes, json_t *warnings,
                    Fault *fault);
    SolverCost (*cost)(const JobSpec *spec, const Dataset *train, size_t classes);
    /* Fills in the SVM for every pair of classes. */
    bool (*fit)(FittedSvm *svm, JobRun *run, const WeightedRows *rows, const FittedSvm *warm,
                Fault *fault);
    /* Optional. Adds the solver's own details to a job's result and warnings. */
    void (*report)(const JobSpec *spec, const FittedSvm *svm, json_t *result, json_t *warnings);
    /* Optional. The largest tolerance at which a search still ranks its trials about right. */
    double (*loose_tolerance)(const JobSpec *spec);
    /* Optional. As `fit`, for several folds or trials at once: see core/train/svm_batch.h. */
    bool (*fit_together)(JobRun *run, const SvmOrder *orders, size_t count, const FittedSvm *warm,
                         Fault *fault);

    bool only_classifies;
    const char *why_cold; /* NULL if it can begin at an earlier model */
} SolverFunctions;

static inline const SolverFunctions *job_solver(const JobSpec *spec)
{
    return SOLVERS[spec->solver].functions;
}

/* For a solver that fits one pair of classes at a time: one SVM, or several together. Each pair's
 * task starts as a copy of `options`, which holds only the solver's own settings. */
MUST_CHECK bool fit_pairs(JobRun *run, const SvmOrder *orders, size_t count, Fitter *fitter,
                          const FitTask *options, const FittedSvm *warm, Fault *fault);
