/* From a task to the one dual problem of accel/smo.h, and from its solution back to a fit. */
#pragma once

#include <math.h>

#include "accel/smo.h"
#include "core/solver/fit.h"

/* The summed weights of duplicate rows can miss a bound, through rounding, by this share of it. */
#define WEIGHT_ROUNDING 1e-12

/* Identical rows with the same label or target share a position. */
typedef struct {
    AccelDual variables;
    uint32_t *rows;     /* the Gram's row at each position */
    uint32_t *position; /* of each of the task's rows */
    double guess_scale; /* beta began as about so many times the task's guess */
} Dual;

/* Begins at a feasible point. Clear the dual even after a failure. */
MUST_CHECK bool dual_init(Dual *dual, Gram *gram, const FitTask *task, Fault *fault);
void dual_clear(Dual *dual);

/* Both take f = K beta, by position. */

/* What nu-SVC divides its solution by. For the other types, 1. */
double dual_margin(const Dual *dual, const FitTask *task, const double *f);
/* Fills in coef, sums, rho, objective, curvature, implied and bounded. */
MUST_CHECK bool dual_to_fit(const Dual *dual, const FitTask *task, const double *f, Fit *fit,
                            Fault *fault);

/* The variables that share a sum are a group. */
enum {
    MOST_GROUPS = 2
};

static inline size_t dual_groups(const AccelDual *dual)
{
    return dual->two_sums ? 2 : 1;
}

static inline size_t dual_group(const AccelDual *dual, size_t variable)
{
    return dual->two_sums && dual->upper[variable] <= 0;
}

static inline bool dual_is_free(const AccelDual *dual, size_t variable)
{
    return dual->beta[variable] > dual->lower[variable] &&
           dual->beta[variable] < dual->upper[variable];
}

static inline size_t dual_position(const AccelDual *dual, size_t variable)
{
    return variable < dual->rows ? variable : variable - dual->rows;
}

/* The weight of a position's row in f. */
static inline double dual_coef(const AccelDual *dual, size_t position)
{
    return dual->beta[position] + (dual->halves == 2 ? dual->beta[dual->rows + position] : 0);
}
