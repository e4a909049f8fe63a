/* A type of job is one table of functions, in a file under core/job/types/. */
#pragma once

#include "core/job/needs.h"
#include "core/job/task.h"

typedef struct JobRun JobRun;

typedef struct {
    /* Optional. Refuses parameters that do not go together, and sets the type's own defaults. */
    bool (*check)(JobSpec *spec, Fault *fault);
    /* These two implement job_spec_resolve() and job_needs(), and read no rows. */
    bool (*resolve)(JobSpec *spec, const Dataset *train, const Dataset *test, json_t *warnings,
                    Fault *fault);
    JobNeeds (*needs)(const JobSpec *spec, const Dataset *train);
    /* Fills in the outcome's result, and any model or output. */
    bool (*run)(JobRun *run, JobOutcome *outcome, Fault *fault);

    /* The one stage of a job that trains no SVM. Such a job starts with an empty device, and
     * computes in float64. NULL for training, which enters its own stages. */
    const char *stage;
    bool takes_edges; /* other types refuse a dataset that is an edge list */

    /* Optional. Implements job_plan(). */
    json_t *(*plan)(const JobSpec *spec, json_t *parts);
} JobFunctions;

typedef struct {
    const char *name;
    const JobFunctions *functions;
    SvmType svm; /* of its model, if it makes one */
} JobType;

/* A solver is one table of functions too: see core/train/solver.h. */
typedef struct {
    const char *name;
    const struct SolverFunctions *functions;
    bool fits_weights; /* on the host, with no kernel values, to a relative tolerance */
} Solver;

/* The choices of "type" and "solver", in core/job/choices.c. The last has no name. */
extern const JobType JOB_TYPES[];
extern const Solver SOLVERS[];

#define JOB_TYPE_AUTO 0

/* The first rows of JOB_TYPES. */
// clang-format off
#define SVM_JOB_TYPES                            \
    {"auto", &SVM_JOB, SVM_C_SVC},               \
    {"c_svc", &SVM_JOB, SVM_C_SVC},              \
    {"nu_svc", &SVM_JOB, SVM_NU_SVC},            \
    {"one_class", &SVM_JOB, SVM_ONE_CLASS},      \
    {"epsilon_svr", &SVM_JOB, SVM_EPSILON_SVR},  \
    {"nu_svr", &SVM_JOB, SVM_NU_SVR}
// clang-format on

static inline const JobFunctions *job_functions(const JobSpec *spec)
{
    return JOB_TYPES[spec->job_type].functions;
}

static inline bool job_fits_weights(const JobSpec *spec)
{
    return SOLVERS[spec->solver].fits_weights;
}

/* The decision functions of the job's model. */
static inline size_t job_function_count(const JobSpec *spec, size_t classes)
{
    return function_count(
        &(DecisionFunctions){.classes = classes, .weights = job_fits_weights(spec)});
}

/* For a resolved job whose `parts` so far have all ended, or are NULL: an array with a plan for
 * each part of its next round. The job's last task follows a round that is empty. It reads no rows.
 */
static inline json_t *job_plan(const JobSpec *spec, json_t *parts)
{
    return job_functions(spec)->plan ? job_functions(spec)->plan(spec, parts) : json_array();
}

/* For "auto", the type that its parameters imply. */
static inline const char *job_type_name(const JobSpec *spec)
{
    return spec->job_type == JOB_TYPE_AUTO ? SVM_TYPE_NAMES[spec->type]
                                           : JOB_TYPES[spec->job_type].name;
}
