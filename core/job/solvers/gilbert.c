#include "core/base/warning.h"
#include "core/job/refusal.h"
#include "core/job/solvers/exact.h"

/* The gap moves nu_svc's decision values far more than it does c_svc's. */
#define NU_TOLERANCE 1e-6
/* An objective so far above its bound earns a warning. */
#define ROUGH_EXCESS 0.1

static bool refuse_option(Fault *fault, const char *option, const char *reason)
{
    return job_refuse(fault, ERR_INVALID_PARAMETER, "gilbert", option, "\"%s\" %s", option, reason);
}

static bool check_fixed_point(const JobSpec *spec, Fault *fault)
{
    if (spec->type != SVM_C_SVC || spec->kernel.type != ACCEL_LINEAR)
        return refuse_option(fault, "bits", "needs the type c_svc and \"kernel\": \"linear\"");
    if (spec->gilbert.steps != STEPS_PLAIN || spec->gilbert.stop != STOP_GAP)
        return refuse_option(fault, "bits", "goes only with plain steps and the gap stop");
    if (spec->precision != PRECISION_AUTO)
        return refuse_option(fault, "bits", "means fixed point, so \"precision\" does not apply");
    /* The host has no fixed-point array, but emulates one. */
    return backend_can(spec->backend, ABILITY_FIXED_POINT | ABILITY_HOST) ||
           job_refuse(fault, ERR_INVALID_PARAMETER, "gilbert", "bits",
                      "\"bits\" needs the back end %s or cpu",
                      backends_with(ABILITY_FIXED_POINT).text);
}

static bool check(JobSpec *spec, Fault *fault)
{
    if (spec->gilbert.bits && !job_gives(spec, "gilbert.steps"))
        spec->gilbert.steps = STEPS_PLAIN;
    if (spec->type == SVM_NU_SVC && !job_gives(spec, "tolerance"))
        spec->tolerance = NU_TOLERANCE;
    if (spec->type != SVM_C_SVC && spec->type != SVM_NU_SVC)
        return job_refuse(fault, ERR_INVALID_PARAMETER, "solver", NULL,
                          "the solver gilbert trains only the types c_svc and nu_svc");
    if (spec->tolerance >= 1)
        return job_refuse(fault, ERR_INVALID_PARAMETER, "tolerance", NULL,
                          "the solver gilbert has a relative tolerance, which must be below 1");
    if (spec->gilbert.bits)
        return check_fixed_point(spec, fault);
    if (spec->type == SVM_NU_SVC && spec->gilbert.steps != STEPS_PAIRWISE)
        return refuse_option(fault, "steps", "must be pairwise for nu_svc");
    if (spec->type == SVM_NU_SVC && spec->gilbert.stop != STOP_GAP)
        return refuse_option(fault, "stop", "must be gap for nu_svc");
    return true;
}

static bool resolve(JobSpec *spec, const Dataset *train, const Classes *classes,
                    json_t *warnings G_GNUC_UNUSED, Fault *fault)
{
    uint64_t largest = 0, second = 0;
    for (size_t c = 0; c < classes->count; c++) {
        second = MAX(second, MIN(largest, classes->rows[c]));
        largest = MAX(largest, classes->rows[c]);
    }
    if (!spec->gilbert.bits || gilbert_check_array(largest + second, train->features, fault))
        return true;
    g_strlcpy(fault->pointer, "/gilbert/bits", sizeof fault->pointer);
    return false;
}

/* It needs about as many kernel values as SMO, but in floats. */
static SolverCost cost(const JobSpec *spec, const Dataset *train, size_t classes)
{
    SolverCost as_smo = exact_cost(spec, train, classes);
    as_smo.work.int16_share = 0;
    return as_smo;
}

static bool fit(FittedSvm *svm, JobRun *run, const WeightedRows *rows,
                const FittedSvm *warm G_GNUC_UNUSED, Fault *fault)
{
    return fit_pairs(run, &(SvmOrder){svm, run, rows}, 1, gilbert_fit,
                     &(FitTask){.gilbert = &run->spec->gilbert}, NULL, fault);
}

static void report(const JobSpec *spec, const FittedSvm *svm, json_t *result, json_t *warnings)
{
    if (spec->type != SVM_C_SVC)
        return;
    Fit all = fitted_svm_totals(svm);
    json_object_set_new(result, "loss", json_string("squared_hinge"));
    json_object_set_new(result, "objective_bound", number_json(all.bound));
    if (spec->gilbert.bits)
        json_object_set_new(result, "quantisation",
                            json_pack("{si so}", "bits", (int)spec->gilbert.bits, "step",
                                      number_json(all.quantum)));
    if (all.objective > (1 + ROUGH_EXCESS) * all.bound)
        warning_add(warnings, WARN_ROUGH_MODEL,
                    "the model's objective is %.4g, and the optimum may be as low as %.4g: %s",
                    all.objective, all.bound,
                    spec->gilbert.bits ? "scale the features, use more bits, or leave out \"bits\""
                                       : "lower the tolerance, and stop on the gap");
}

const SolverFunctions GILBERT_SOLVER = {check,
                                        resolve,
                                        cost,
                                        fit,
                                        report,
                                        .only_classifies = true,
                                        .why_cold = "its rules for stopping assume its own start"};
