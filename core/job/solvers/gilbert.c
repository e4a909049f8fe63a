#include "core/job/solvers/gilbert.h"

#include <math.h>

#include "core/data/warning.h"

/* The gap moves nu_svc's decision values far more than it does c_svc's. */
#define NU_TOLERANCE 1e-6
/* An objective so far above its bound earns a warning. */
#define ROUGH_EXCESS 0.1

static const char *const STEP_NAMES[] = {"pairwise", "plain", NULL};
static const char *const STOP_NAMES[] = {"gap", "angle", NULL};

static bool refuse_option(Fault *fault, const char *option, const char *reason)
{
    return job_refuse(fault, "invalid_parameter", "gilbert", option, "\"%s\" %s", option, reason);
}

static bool read_option(GilbertOptions *options, const char *key, json_t *value, Fault *fault)
{
    bool absent = json_is_null(value);
    if (g_str_equal(key, "steps"))
        return absent || job_find_choice(STEP_NAMES, value, &options->steps) ||
               refuse_option(fault, key, "must be one of: pairwise, plain");
    if (g_str_equal(key, "stop"))
        return absent || job_find_choice(STOP_NAMES, value, &options->stop) ||
               refuse_option(fault, key, "must be one of: gap, angle");
    if (!g_str_equal(key, "bits"))
        return job_refuse(fault, "unknown_parameter", "gilbert", key,
                          "\"gilbert\" takes steps, stop and bits, not \"%s\"", key);
    double bits = json_number_value(value);
    if (!absent && (bits != trunc(bits) || bits < GILBERT_LEAST_BITS || bits > GILBERT_MOST_BITS))
        return job_refuse(fault, "invalid_parameter", "gilbert", key,
                          "\"bits\" must be a whole number from %d to %d", GILBERT_LEAST_BITS,
                          GILBERT_MOST_BITS);
    options->bits = (unsigned)bits;
    return true;
}

static bool check_fixed_point(const JobSpec *spec, Fault *fault)
{
    if (spec->type != SVM_C_SVC || spec->kernel.type != ACCEL_LINEAR)
        return refuse_option(fault, "bits", "needs the type c_svc and \"kernel\": \"linear\"");
    if (spec->gilbert.steps != STEPS_PLAIN || spec->gilbert.stop != STOP_GAP)
        return refuse_option(fault, "bits", "goes only with plain steps and the gap stop");
    if (spec->precision != PRECISION_AUTO)
        return refuse_option(fault, "bits", "means fixed point, so \"precision\" does not apply");
    if (spec->backend == BACKEND_CUDA || spec->backend == BACKEND_OPENCL)
        return refuse_option(fault, "bits", "needs the back end xrt or cpu");
    return true;
}

static bool check_options(const JobSpec *spec, Fault *fault)
{
    if (spec->type != SVM_C_SVC && spec->type != SVM_NU_SVC)
        return job_refuse(fault, "invalid_parameter", "solver", NULL,
                          "the solver gilbert trains only the types c_svc and nu_svc");
    if (spec->tolerance >= 1)
        return job_refuse(fault, "invalid_parameter", "tolerance", NULL,
                          "the solver gilbert has a relative tolerance, which must be below 1");
    if (spec->gilbert.bits)
        return check_fixed_point(spec, fault);
    if (spec->type == SVM_NU_SVC && spec->gilbert.steps != STEPS_PAIRWISE)
        return refuse_option(fault, "steps", "must be pairwise for nu_svc");
    if (spec->type == SVM_NU_SVC && spec->gilbert.stop != STOP_GAP)
        return refuse_option(fault, "stop", "must be gap for nu_svc");
    return true;
}

bool gilbert_spec_read(JobSpec *spec, json_t *job, Fault *fault)
{
    json_t *options = json_object_get(job, "gilbert"), *value;
    const char *key;
    json_object_foreach (options, key, value)
        if (!read_option(&spec->gilbert, key, value, fault))
            return false;
    if (spec->gilbert.bits && !job_is_given(options, "steps"))
        spec->gilbert.steps = STEPS_PLAIN;
    if (spec->type == SVM_NU_SVC && !job_is_given(job, "tolerance"))
        spec->tolerance = NU_TOLERANCE;
    return check_options(spec, fault);
}

json_t *gilbert_spec_json(const GilbertOptions *options)
{
    return json_pack("{ss ss so*}", "steps", STEP_NAMES[options->steps], "stop",
                     STOP_NAMES[options->stop], "bits",
                     options->bits ? json_integer(options->bits) : NULL);
}

bool gilbert_resolve(const JobSpec *spec, const Classes *classes, const Dataset *train,
                     Fault *fault)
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

void gilbert_report(const JobSpec *spec, const Fit *fits, size_t count, json_t *result,
                    json_t *warnings)
{
    if (spec->type != SVM_C_SVC)
        return;
    double objective = 0, bound = 0, quantum = 0;
    for (const Fit *fit = fits; fit < fits + count; fit++) {
        objective += fit->objective;
        bound += fit->bound;
        quantum = fmax(quantum, fit->quantum);
    }
    json_object_set_new(result, "loss", json_string("squared_hinge"));
    json_object_set_new(result, "objective_bound", number_json(bound));
    if (spec->gilbert.bits)
        json_object_set_new(
            result, "quantisation",
            json_pack("{si so}", "bits", (int)spec->gilbert.bits, "step", number_json(quantum)));
    if (objective > (1 + ROUGH_EXCESS) * bound)
        warning_add(warnings, "rough_model",
                    "the model's objective is %.4g, and the optimum may be as low as %.4g: %s",
                    objective, bound,
                    spec->gilbert.bits ? "scale the features, use more bits, or leave out \"bits\""
                                       : "lower the tolerance, and stop on the gap");
}
