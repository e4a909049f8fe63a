#include "core/base/warning.h"
#include "core/job/solvers/exact.h"

static bool reached_limit(const FittedSvm *svm, uint64_t max_steps)
{
    for (size_t pair = 0; max_steps && pair < svm->pairs; pair++)
        if (svm->fits[pair].iterations == max_steps)
            return true;
    return false;
}

static bool fit_together(JobRun *run, const SvmOrder *orders, size_t count, const FittedSvm *warm,
                         Fault *fault)
{
    const JobSpec *spec = run->spec;
    /* A fit that stops early keeps traces of its start, which may have seen the held-out rows. */
    bool starts_warm =
        (spec->type == SVM_C_SVC || spec->type == SVM_EPSILON_SVR || spec->warm_start) &&
        !spec->max_iterations;
    FitTask options = {.smo = spec->smo};
    options.smo.max_steps = spec->max_iterations;
    return fit_pairs(run, orders, count, smo_fit, &options, starts_warm ? warm : NULL, fault);
}

static bool fit(FittedSvm *svm, JobRun *run, const WeightedRows *rows, const FittedSvm *warm,
                Fault *fault)
{
    if (!fit_together(run, &(SvmOrder){svm, run, rows}, 1, warm, fault))
        return false;
    if (rows->set == &run->rows && reached_limit(svm, run->spec->max_iterations))
        warning_add(run->warnings, WARN_NOT_CONVERGED,
                    "training stopped at max_iterations; the result's gap says how far from exact");
    return true;
}

/* A tenth of a classifier's margin, or half of a regression's epsilon. An area under a curve
 * turns on the smallest differences between decision values, and so allows none. */
static double loose_tolerance(const JobSpec *spec)
{
    const GridAxis *epsilons = &spec->search.axis[AXIS_EPSILON];
    double harmless = 0;
    if (svm_is_classifier(spec->type) && !METRICS[spec->metric].ranks)
        harmless = 0.1;
    else if (spec->type == SVM_EPSILON_SVR)
        harmless = (epsilons->searched ? epsilons->values[0] : spec->epsilon) / 2;
    return fmin(harmless, 100 * spec->tolerance);
}

const SolverFunctions SMO_SOLVER = {.cost = exact_cost,
                                    .fit = fit,
                                    .fit_together = fit_together,
                                    .loose_tolerance = loose_tolerance};
