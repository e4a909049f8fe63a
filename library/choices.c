/* In place of core/job/choices.c. The library trains SVMs with SMO, and so links nothing that
 * starts a process, loads a BLAS or writes a job's output. */
#include "core/job/job_type.h"

extern const JobFunctions SVM_JOB;

const JobType JOB_TYPES[] = {SVM_JOB_TYPES, {0}};

extern const struct SolverFunctions SMO_SOLVER;

const Solver SOLVERS[] = {{"smo", &SMO_SOLVER}, {0}};
