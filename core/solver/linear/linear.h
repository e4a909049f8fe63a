/* LIBLINEAR's problems (Fan, Chang, Hsieh, Wang and Lin, 2008), without a kernel:
 *
 *     minimise   w.w / 2  +  the sum over rows of  cost * loss(shortfall)
 *
 * A row asks that f = w.x lie in an interval: from 1 up, from -1 down, or within epsilon of its
 * target. Its shortfall is the way from f to that interval, and the loss is that distance or its
 * square. The bias is the weight of one more feature, which is the same in every row. */
#pragma once

#include "accel/matrix.h"
#include "core/solver/fit.h"
#include "core/solver/linear/kernels.h"
#include "core/solver/linear/options.h"

/* The rows of one fit, which the problems of all its classes share. */
typedef struct {
    AccelMatrix x;
    size_t count;
    const uint32_t *listed; /* the rows of x that take part, ascending */
    double bias;

    /* linear_rows_measure() fills in the rest. */
    size_t width; /* the weights: x's columns, and then the bias's */
    double *norm; /* squared, without the bias, by row of x */
    double mean_norm;
    double entries;  /* of the listed rows */
    double products; /* of each entry with those before it in its row */
    const LinearKernels *kernels;
    const RowKernels *row;
} LinearRows;

MUST_CHECK bool linear_rows_measure(LinearRows *rows, unsigned threads, Fault *fault);
void linear_rows_clear(LinearRows *rows);

typedef struct {
    double least, most; /* the interval */
    double cost;        /* positive */
    double coef;        /* in the dual, where w is the sum of coef * x */
} Example;

typedef struct {
    const LinearRows *rows;
    LinearLoss loss;
    double tolerance;   /* for the duality gap, as a share of the objective */
    uint64_t max_steps; /* after which the fit is returned as it stands; 0: no limit */
    uint64_t seed;
    unsigned threads; /* which change nothing but the time */

    /* The solver begins at the coefficients or at the weights, which may be any that are finite,
     * and leaves its answer in both. */
    Example *examples; /* by row of x */
    double *w;

    FitKeeper *keeper; /* of its state, or NULL */
} LinearProblem;

/* Of the fit it fills in `objective` and `bound`, which are the primal's and the dual's, `gap`,
 * `iterations`, which are passes over rows, `rounds`, which are Newton's steps, and `audit_rows`.
 */
MUST_CHECK bool linear_solve(const LinearProblem *problem, const FitMonitor *monitor, Fit *fit,
                             Fault *fault);
