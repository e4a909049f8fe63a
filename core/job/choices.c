#include "core/job/job_type.h"

extern const JobFunctions SVM_JOB, KMEANS_JOB, PROFILE_JOB, GRAPH_JOB, PREDICT_JOB;

const JobType JOB_TYPES[] = {
    SVM_JOB_TYPES,
    {"kmeans", &KMEANS_JOB, SVM_KMEANS},
    {"profile", .functions = &PROFILE_JOB},
    {"graph", .functions = &GRAPH_JOB},
    {"predict", .functions = &PREDICT_JOB},
    {0},
};

extern const struct SolverFunctions SMO_SOLVER, GILBERT_SOLVER, QR_SOLVER, LINEAR_SOLVER;

const Solver SOLVERS[] = {
    {"smo", .functions = &SMO_SOLVER},
    {"gilbert", .functions = &GILBERT_SOLVER},
    {"qr", .functions = &QR_SOLVER},
    {"linear", &LINEAR_SOLVER, .fits_weights = true},
    {0},
};
