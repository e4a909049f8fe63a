#include "core/job/solvers/qr/settings.h"

#include <math.h>

#include "core/data/warning.h"
#include "core/job/needs.h"

#define DEFAULT_RANK 256
#define DEFAULT_TOLERANCE 1e-8
#define LEAST_TOLERANCE 1e-14
#define MAX_PROCESSES 4096
#define MAX_COEFFICIENTS 5e7
#define NEWTON_ITERATIONS 10
/* Of job_needs()'s multiply-adds, on one core. */
#define WORK_PER_HOUR 3.6e13

const char *const QR_METHOD_NAMES[] = {"newton", "dual_ascent", NULL};
static const char *const LANDMARK_NAMES[] = {"pivots", "kmeans", NULL};

static bool refuse_option(Fault *fault, const char *option, const char *reason)
{
    return job_refuse(fault, "invalid_parameter", "qr", option, "\"%s\" %s", option, reason);
}

static bool read_count(unsigned *count, unsigned most, const char *key, json_t *value, Fault *fault)
{
    double number = json_number_value(value);
    if (number != trunc(number) || number < 1 || number > most)
        return job_refuse(fault, "invalid_parameter", "qr", key,
                          "\"%s\" must be a whole number from 1 to %u", key, most);
    *count = (unsigned)number;
    return true;
}

static bool read_option(JobSpec *spec, const char *key, json_t *value, Fault *fault)
{
    QrOptions *options = &spec->qr;
    bool absent = json_is_null(value);
    if (g_str_equal(key, "centres")) {
        spec->model = g_strdup(json_string_value(value));
        return absent || json_string_length(value) ||
               refuse_option(fault, key, "must be the id or name of a kmeans model");
    }
    if (g_str_equal(key, "rank"))
        return absent || read_count(&options->rank, QR_MAX_RANK, key, value, fault);
    if (g_str_equal(key, "processes"))
        return absent || read_count(&options->processes, MAX_PROCESSES, key, value, fault);
    if (g_str_equal(key, "method"))
        return absent || job_find_choice(QR_METHOD_NAMES, value, &options->method) ||
               refuse_option(fault, key, "must be one of: newton, dual_ascent");
    if (g_str_equal(key, "landmarks"))
        return absent || job_find_choice(LANDMARK_NAMES, value, &options->landmarks) ||
               refuse_option(fault, key, "must be one of: pivots, kmeans");
    return job_refuse(fault, "unknown_parameter", "qr", key,
                      "\"qr\" takes rank, method, landmarks, centres and processes, not \"%s\"",
                      key);
}

static bool check_options(const JobSpec *spec, Fault *fault)
{
    const char *code = "invalid_parameter";
    const AccelKernel *kernel = &spec->kernel;
    if (spec->type != SVM_C_SVC)
        return job_refuse(fault, code, "solver", NULL, "the solver qr trains only the type c_svc");
    if (kernel->type == ACCEL_SIGMOID || (kernel->type == ACCEL_POLY && kernel->coef0 < 0))
        return job_refuse(fault, code, "kernel", NULL,
                          "the solver qr needs a positive semi-definite kernel, which sigmoid is "
                          "not, nor poly with a negative coef0");
    if (spec->tolerance < LEAST_TOLERANCE || spec->tolerance >= 1)
        return job_refuse(fault, code, "tolerance", NULL,
                          "the solver qr has a relative tolerance, from %g to below 1",
                          LEAST_TOLERANCE);
    if (spec->qr.processes > 1 && spec->backend != BACKEND_CPU)
        return refuse_option(fault, "processes", "above 1 needs the back end cpu");
    if (spec->model && spec->qr.landmarks != LANDMARKS_KMEANS)
        return refuse_option(fault, "centres", "goes only with the landmarks kmeans");
    if (spec->qr.landmarks == LANDMARKS_KMEANS && kernel->type == ACCEL_PRECOMPUTED)
        return refuse_option(fault, "landmarks", "must be pivots for a precomputed kernel");
    if (spec->qr.landmarks == LANDMARKS_KMEANS && !spec->model && spec->backend == BACKEND_XRT)
        return refuse_option(fault, "landmarks", "kmeans needs \"centres\" on the back end xrt");
    return true;
}

bool qr_spec_read(JobSpec *spec, json_t *job, Fault *fault)
{
    json_t *options = json_object_get(job, "qr"), *value;
    const char *key;
    spec->qr.processes = 1;
    json_object_foreach (options, key, value)
        if (!read_option(spec, key, value, fault))
            return false;
    if (spec->model && !job_is_given(options, "landmarks"))
        spec->qr.landmarks = LANDMARKS_KMEANS;
    if (!job_is_given(job, "tolerance"))
        spec->tolerance = DEFAULT_TOLERANCE;
    if (spec->qr.processes > 1 && spec->backend == BACKEND_AUTO)
        spec->backend = BACKEND_CPU;
    return check_options(spec, fault);
}

json_t *qr_spec_json(const JobSpec *spec)
{
    const QrOptions *options = &spec->qr;
    return json_pack("{so* ss ss ss* si}",                                       //
                     "rank", options->rank ? json_integer(options->rank) : NULL, //
                     "method", QR_METHOD_NAMES[options->method],                 //
                     "landmarks", LANDMARK_NAMES[options->landmarks],            //
                     "centres", spec->model,                                     //
                     "processes", (int)options->processes);
}

bool qr_settle(JobSpec *spec, size_t rows, size_t features, size_t classes, Fault *fault)
{
    /* With a landmark for each feature, a linear kernel loses nothing. */
    bool exact = spec->kernel.type == ACCEL_LINEAR && features <= QR_MAX_RANK;
    if (!spec->qr.rank)
        spec->qr.rank = exact ? MAX(features, DEFAULT_RANK) : MIN(rows, DEFAULT_RANK);

    double coefficients = (double)MIN(spec->qr.rank, rows) * (classes - 1) * (classes - 1);
    if (coefficients <= MAX_COEFFICIENTS)
        return true;
    job_refuse(fault, "model_too_large", "qr", "rank",
               "%zu classes at rank %u make %.0f coefficients, and the limit is %.0f", classes,
               spec->qr.rank, coefficients, MAX_COEFFICIENTS);
    fault->kind = FAULT_LIMIT;
    return fault_advise(fault, "Lower the rank.");
}

bool qr_resolve(JobSpec *spec, const Dataset *train, size_t classes, json_t *warnings, Fault *fault)
{
    if (spec->solver == SOLVER_QR) /* with centres, the rank waits for qr_check_centres() */
        return spec->model || qr_settle(spec, train->x.rows, train->features, classes, fault);
    if (spec->type != SVM_C_SVC && spec->type != SVM_NU_SVC)
        return true;
    double hours = job_needs(spec, train).work / WORK_PER_HOUR;
    if (hours >= 1)
        warning_add(warnings, "long_job",
                    "exact training on %zu rows may take hours (a rough estimate: %.0f on one "
                    "core); \"solver\": \"qr\" trains an approximate model in time that grows only "
                    "in step with the rows",
                    train->x.rows, hours);
    return true;
}

double qr_work(const QrOptions *options, double rows, size_t classes, double kernel_cost)
{
    double rank = options->rank;
    return rows * rank * (kernel_cost + rank / 2 * (1 + NEWTON_ITERATIONS * (classes - 1)));
}

QrSettings qr_settings(const JobSpec *spec)
{
    return (QrSettings){.method = spec->qr.method,
                        .rank = spec->qr.rank,
                        .kernel = spec->kernel,
                        .precision = spec->precision,
                        .c = spec->c,
                        .tolerance = spec->tolerance,
                        .seed = spec->seed};
}
