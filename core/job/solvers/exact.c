#include "core/job/solvers/exact.h"

#include "core/base/warning.h"

/* The share of the rows that become support vectors, which cannot be known beforehand. */
#define USUAL_SUPPORT 0.5
/* How many of job_needs()'s multiply-adds one core does in an hour. */
#define WORK_PER_HOUR 3.6e13

/* Training costs about rows * support vectors kernel values, whatever the number of classes. */
SolverCost exact_cost(const JobSpec *spec G_GNUC_UNUSED, const Dataset *train,
                      size_t classes G_GNUC_UNUSED, double kernel_cost)
{
    double rows = train->x.rows, entries = train->nonzeros;
    return (SolverCost){rows * rows * USUAL_SUPPORT * kernel_cost,
                        entries * sizeof(double) * USUAL_SUPPORT};
}

bool exact_resolve(JobSpec *spec, const Dataset *train, const Classes *classes G_GNUC_UNUSED,
                   json_t *warnings, Fault *fault G_GNUC_UNUSED)
{
    double hours = job_needs(spec, train).work / WORK_PER_HOUR;
    if (svm_is_classifier(spec->type) && hours >= 1)
        warning_add(warnings, WARN_LONG_JOB,
                    "exact training on %zu rows may take hours (a rough estimate: %.0f on one "
                    "core); \"solver\": \"qr\" trains an approximate model in time that grows only "
                    "in step with the rows",
                    train->x.rows, hours);
    return true;
}
