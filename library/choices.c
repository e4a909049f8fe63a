/* In place of core/job/choices.c and accel/loader.c. The library trains only SVMs, on the CPU,
 * and so links nothing that starts a process or loads a file of code. */
#include "accel/loader.h"
#include "core/job/job_type.h"

extern const JobFunctions SVM_JOB;

const JobType JOB_TYPES[] = {SVM_JOB_TYPES, {0}};

extern const struct SolverFunctions SMO_SOLVER, LINEAR_SOLVER;

const Solver SOLVERS[] = {
    {"smo", .functions = &SMO_SOLVER}, {"linear", &LINEAR_SOLVER, .fits_weights = true}, {0}};

extern const AccelPlugin accel_plugin; /* the CPU's */

Accel *accel_open(const char *id G_GNUC_UNUSED, const AccelOptions *options, AccelError *error)
{
    return accel_open_plugin(&accel_plugin, "", options, error);
}
