/* A trained model's decision functions. */
#pragma once

#include "accel/accel.h"
#include "accel/sizes.h"

/* One-against-one functions in LIBSVM's layout. Pairs run (0,1), (0,2) ... (1,2) ...; pair (i,j)
 * weighs class i's vectors by their coefficient j - 1 and class j's by their coefficient i.
 * A regression or one-class model has two classes, and may leave the second empty. */
typedef struct {
    AccelKernel kernel;
    AccelMatrix vectors; /* grouped by class; precomputed: only the serial number, in column 0 */
    size_t classes;
    const uint64_t *class_start; /* classes + 1 */
    const double *coef;          /* classes - 1 for each vector, vector by vector */
    const double *rho;           /* one for each function */
    /* The vectors are the functions' weights, one each, with the one coefficient 1. If there are
     * more than two classes, each has a function that sets it against all the rest. */
    bool weights;
} DecisionFunctions;

static inline size_t class_pairs(size_t classes)
{
    return classes * (classes - 1) / 2;
}

static inline bool stand_against_rest(const DecisionFunctions *functions)
{
    return functions->weights && functions->classes > 2;
}

static inline size_t function_count(const DecisionFunctions *functions)
{
    return stand_against_rest(functions) ? functions->classes : class_pairs(functions->classes);
}

static inline size_t coefficient_count(const DecisionFunctions *functions)
{
    return functions->vectors.rows * (functions->weights ? 1 : functions->classes - 1);
}

/* The number of the pair of two different classes, in either order. */
static inline size_t pair_index(size_t one, size_t other, size_t classes)
{
    size_t first = smaller(one, other), second = larger(one, other);
    return class_pairs(classes) - class_pairs(classes - first) + second - first - 1;
}

/* The pair in which class `own`'s coefficient number `output` counts. */
static inline size_t pair_of(size_t classes, size_t own, size_t output)
{
    return pair_index(own, output + (output >= own), classes);
}
