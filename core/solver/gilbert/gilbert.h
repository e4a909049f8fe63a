/* Trains a classifier by finding the nearest points of its classes' convex hulls.
 * docs/gilbert.md describes the method. */
#pragma once

#include "core/solver/fit.h"

typedef enum {
    STEPS_PAIRWISE, /* weight moves from one row of a class to another */
    STEPS_PLAIN,    /* Gilbert's own: the whole point moves towards a vertex */
} GilbertSteps;

typedef enum {
    STOP_GAP,
    STOP_ANGLE, /* between the averages of successive windows of steps */
} GilbertStop;

enum {
    GILBERT_LEAST_BITS = 4,
    GILBERT_MOST_BITS = 12
};

/* nu_svc takes only pairwise steps and the gap. `bits` needs the linear kernel, plain steps and the
 * gap. */
struct GilbertOptions {
    GilbertSteps steps;
    GilbertStop stop;
    unsigned bits; /* of each feature, for the fixed-point array; 0 for floating point */
};

/* For c_svc, whose loss is then the squared hinge and whose objective is the primal one, and for
 * nu_svc. The gap and the tolerance are relative to the squared distance between the hulls. */
MUST_CHECK Fitter gilbert_fit;

/* Refuses a pair of classes that is too large for the fixed-point array. */
MUST_CHECK bool gilbert_check_array(size_t rows, size_t features, Fault *fault);
