/* From a task to the one dual problem of accel/smo.h, and from its solution back to a fit. */
#pragma once

#include <math.h>

#include "accel/smo.h"
#include "core/solver/fit.h"

/* The summed weights of duplicate rows can miss a bound, through rounding, by this share of it. */
#define WEIGHT_ROUNDING 1e-12

/* Identical rows with the same label or target share a position. */
typedef struct Dual {
    AccelDual variables;
    uint32_t *rows;     /* the Gram's row at each position */
    double guess_scale; /* beta began as about so many times the task's guess */
    uint32_t *position; /* of each of the task's rows; or of each of a part's, in the whole */
    double *f;          /* K beta, by position, once it is solved */
    struct Dual *whole; /* NULL, unless this is a part */
} Dual;

/* Begins at a feasible point. Clear the dual even after a failure. */
MUST_CHECK bool dual_init(Dual *dual, Gram *gram, const FitTask *task, Fault *fault);
/* The same problem on only the `count` marked positions. The others have no coefficient. */
MUST_CHECK bool dual_init_part(Dual *part, Dual *whole, const bool *marked, size_t count,
                               Fault *fault);
/* Copies a part's beta and f into the whole. */
void dual_update_whole(const Dual *part);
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
    return (dual->beta[variable] > dual->lower[variable]) &
           (dual->beta[variable] < dual->upper[variable]);
}

static inline size_t dual_position(const AccelDual *dual, size_t variable)
{
    return variable < dual->rows ? variable : variable - dual->rows;
}

static inline size_t dual_count_vectors(const AccelDual *dual)
{
    size_t vectors = 0;
    for (size_t v = 0; v < dual->halves * dual->rows; v++)
        vectors += dual->beta[v] != 0;
    return vectors;
}

static inline size_t dual_count_free(const AccelDual *dual)
{
    size_t free = 0;
    for (size_t v = 0; v < dual->halves * dual->rows; v++)
        free += dual_is_free(dual, v);
    return free;
}

/* The weight of a position's row in f. */
static inline double dual_coef(const AccelDual *dual, size_t position)
{
    return dual->beta[position] + (dual->halves == 2 ? dual->beta[dual->rows + position] : 0);
}
