/* The solver qr: its checks, its cost and its table of functions. */

#include "core/job/refusal.h"
#include "core/job/solvers/qr/fit.h"
#include "core/job/solvers/qr/landmarks.h"

#define DEFAULT_TOLERANCE 1e-8
#define LEAST_TOLERANCE 1e-14
#define MAX_COEFFICIENTS 5e7
#define NEWTON_ITERATIONS 10
#define BLAS_PRODUCTS_PER_STEP 32

static bool refuse_option(Fault *fault, const char *option, const char *reason)
{
    return job_refuse(fault, ERR_INVALID_PARAMETER, "qr", option, "\"%s\" %s", option, reason);
}

static bool check_options(const JobSpec *spec, Fault *fault)
{
    const AccelKernel *kernel = &spec->kernel;
    if (spec->type != SVM_C_SVC)
        return job_refuse(fault, ERR_INVALID_PARAMETER, "solver", NULL,
                          "the solver qr trains only the type c_svc");
    if (!KERNEL_FUNCTIONS[kernel->type].positive_definite || kernel->coef0 < 0)
        return job_refuse(fault, ERR_INVALID_PARAMETER, "kernel", NULL,
                          "the solver qr needs a positive semi-definite kernel, which sigmoid is "
                          "not, nor poly with a negative coef0");
    if (spec->tolerance < LEAST_TOLERANCE || spec->tolerance >= 1)
        return job_refuse(fault, ERR_INVALID_PARAMETER, "tolerance", NULL,
                          "the solver qr has a relative tolerance, from %g to below 1",
                          LEAST_TOLERANCE);
    if (spec->qr.processes > 1 && !backend_can(spec->backend, ABILITY_HOST) &&
        !BACKENDS[spec->backend].can_lend)
        return refuse_option(fault, "processes", "above 1 needs the back end cpu or xrt");
    if (spec->model && spec->qr.landmarks != LANDMARKS_KMEANS)
        return refuse_option(fault, "centres", "goes only with the landmarks kmeans");
    if (spec->qr.landmarks == LANDMARKS_KMEANS && kernel->type == ACCEL_PRECOMPUTED)
        return refuse_option(fault, "landmarks", "must be pivots for a precomputed kernel");
    if (spec->qr.landmarks == LANDMARKS_KMEANS && !spec->model &&
        !backend_can(spec->backend, ABILITY_ANALYTICS))
        return job_refuse(fault, ERR_INVALID_PARAMETER, "qr", "landmarks",
                          "\"landmarks\" kmeans needs \"centres\" on the back end %s",
                          BACKENDS[spec->backend].name);
    return true;
}

static bool check(JobSpec *spec, Fault *fault)
{
    if (spec->model && !job_gives(spec, "qr.landmarks"))
        spec->qr.landmarks = LANDMARKS_KMEANS;
    if (!job_gives(spec, "tolerance"))
        spec->tolerance = DEFAULT_TOLERANCE;
    if (spec->qr.processes > 1 && spec->backend == BACKEND_AUTO)
        spec->backend = BACKEND_HOST;
    return check_options(spec, fault);
}

bool qr_settle(JobSpec *spec, size_t rows, size_t features, size_t classes, Fault *fault)
{
    /* With a landmark for each feature, a linear kernel loses nothing. */
    bool exact = spec->kernel.type == ACCEL_LINEAR && features <= QR_MAX_RANK;
    if (!job_gives(spec, "qr.rank") && !spec->model)
        spec->qr.rank = exact ? MAX(features, spec->qr.rank) : MIN(rows, spec->qr.rank);

    double coefficients = (double)MIN(spec->qr.rank, rows) * (classes - 1) * (classes - 1);
    if (coefficients <= MAX_COEFFICIENTS)
        return true;
    job_refuse(fault, ERR_MODEL_TOO_LARGE, "qr", "rank",
               "%zu classes at rank %u make %.0f coefficients, and the limit is %.0f", classes,
               spec->qr.rank, coefficients, MAX_COEFFICIENTS);
    return fault_advise(fault, "Lower the rank.");
}

static bool resolve(JobSpec *spec, const Dataset *train, const Classes *classes,
                    json_t *warnings G_GNUC_UNUSED, Fault *fault)
{
    return (!spec->model || qr_check_centres(spec, train, fault)) &&
           qr_settle(spec, train->x.rows, train->features, classes->count, fault);
}

static SolverCost cost(const JobSpec *spec, const Dataset *train, size_t classes)
{
    double rows = train->x.rows, rank = spec->qr.rank;
    double factors = spec->qr.method == QR_DUAL_ASCENT ? 2 : 1;
    double products = rows * rank * rank / 2 * (1 + NEWTON_ITERATIONS * (classes - 1));
    return (SolverCost){
        .work = {.kernel_values = rows * rank, .parallel_steps = products / BLAS_PRODUCTS_PER_STEP},
        .host_bytes = rows * rank * factors * sizeof(double) / spec->qr.processes,
    };
}

const SolverFunctions QR_SOLVER = {
    check,
    resolve,
    cost,
    qr_fit,
    qr_report,
    .only_classifies = true,
    .why_cold = "its work goes into a factor of all the rows, which no model keeps"};
