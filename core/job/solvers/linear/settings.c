/* The solver linear: its checks, its cost and its table of functions. */
#include "core/job/parameters.h"
#include "core/job/refusal.h"
#include "core/job/solvers/linear/fit.h"

#define DEFAULT_TOLERANCE 1e-5
#define LEAST_TOLERANCE 1e-12
#define SCREENING_TOLERANCE 1e-3
/* The multiply-adds of a usual fit for each value, and how many of them take a step's time. */
#define USUAL_PASSES 30
#define PRODUCTS_PER_STEP 3
/* A row's example, norm, position, f and place in each method's lists. */
#define BYTES_PER_ROW 112
/* A weight in the solver, in the SVM and in the model. */
#define BYTES_PER_WEIGHT 32

static bool check(JobSpec *spec, Fault *fault)
{
    if (!job_gives(spec, "kernel"))
        spec->kernel.type = ACCEL_LINEAR;
    if (!job_gives(spec, "tolerance"))
        spec->tolerance = DEFAULT_TOLERANCE;
    if (spec->type != SVM_C_SVC && spec->type != SVM_EPSILON_SVR)
        return job_refuse(fault, ERR_INVALID_PARAMETER, "solver", NULL,
                          "the solver linear trains only the types c_svc and epsilon_svr");
    if (spec->kernel.type != ACCEL_LINEAR)
        return job_refuse(fault, ERR_INVALID_PARAMETER, "kernel", NULL,
                          "the solver linear takes only the kernel linear");
    if (spec->tolerance < LEAST_TOLERANCE || spec->tolerance >= 1)
        return job_refuse(fault, ERR_INVALID_PARAMETER, "tolerance", NULL,
                          "the solver linear has a relative tolerance, from %g to below 1",
                          LEAST_TOLERANCE);
    if (spec->precision == PRECISION_FLOAT32)
        return job_refuse(fault, ERR_INVALID_PARAMETER, "precision", NULL,
                          "the solver linear computes only in float64");
    if (spec->backend != BACKEND_AUTO && spec->backend != BACKEND_HOST)
        return job_refuse(fault, ERR_INVALID_PARAMETER, "backend", NULL,
                          "the solver linear uses no device: the back end must be auto or cpu");
    return job_check_unused(spec, fault); /* again, since the kernel has changed */
}

static SolverCost cost(const JobSpec *spec, const Dataset *train, size_t classes)
{
    double functions = job_function_count(spec, classes);
    EncodedSize size = encoded_size(train);
    double rows = train->x.rows, entries = size.entries, columns = size.columns;
    double kept = spec->search.wanted ? 2 * functions * rows * sizeof(double) : 0;
    return (SolverCost){
        .work = {.parallel_steps = functions * entries * USUAL_PASSES / PRODUCTS_PER_STEP},
        .host_bytes = rows * BYTES_PER_ROW + functions * columns * BYTES_PER_WEIGHT + kept,
    };
}

static void report(const JobSpec *spec, const FittedSvm *svm, json_t *result,
                   json_t *warnings G_GNUC_UNUSED)
{
    const char *loss = parameter_choice(parameter_find("linear.loss"), spec->linear.loss);
    json_object_set_new(result, "loss", json_string(loss));
    json_object_set_new(result, "objective_bound", number_json(fitted_svm_totals(svm).bound));
}

static double loose_tolerance(const JobSpec *spec G_GNUC_UNUSED)
{
    return SCREENING_TOLERANCE;
}

const SolverFunctions LINEAR_SOLVER = {.check = check,
                                       .cost = cost,
                                       .fit = fit_weights,
                                       .report = report,
                                       .loose_tolerance = loose_tolerance};
