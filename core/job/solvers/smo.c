#include "core/job/solvers/exact.h"

static bool fit(FittedSvm *svm, JobRun *run, const WeightedRows *rows, const FittedSvm *warm,
                Fault *fault)
{
    const JobSpec *spec = run->spec;
    bool starts_warm = spec->type == SVM_C_SVC || spec->type == SVM_EPSILON_SVR;
    return fit_pairs(svm, run, rows, smo_fit, &(FitTask){.smo = spec->smo},
                     starts_warm ? warm : NULL, fault);
}

const SolverFunctions SMO_SOLVER = {.resolve = exact_resolve, .cost = exact_cost, .fit = fit};
