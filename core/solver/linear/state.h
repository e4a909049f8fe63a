/* What the linear solver's two methods share: a row's arithmetic, and the duality gap. */
#pragma once

#include <float.h>
#include <math.h>

#include "core/solver/keeper.h"
#include "core/solver/linear/slices.h"

typedef struct {
    LinearProblem problem;
    const FitMonitor *monitor;
    Fit *fit;
    Slices slices;

    /* As linear_measure() last found them. */
    double *f;           /* by row */
    double *dual_w;      /* the sum of coef * x, followed by room for two more sums */
    double distance;     /* half of the squared one from w to that */
    uint64_t resumed_at; /* the iterations that an earlier attempt made */
} LinearState;

static inline double row_value_at(const LinearRows *rows, size_t row, const double *w)
{
    return rows->row->dot(&rows->x, row, w) + rows->bias * w[rows->width - 1];
}

static inline void row_add_to(const LinearRows *rows, size_t row, double coef, double *w)
{
    rows->row->add(&rows->x, row, coef, w);
    w[rows->width - 1] += coef * rows->bias;
}

static inline double between(double least, double value, double most)
{
    value = value > least ? value : least;
    return value < most ? value : most;
}

static inline double shortfall(const Example *example, double f)
{
    return between(example->least, f, example->most) - f;
}

static inline double primal_term(LinearLoss loss, const Example *example, double f)
{
    double distance = fabs(shortfall(example, f));
    return example->cost * (loss == LOSS_HINGE ? distance : distance * distance);
}

/* The dual objective is the sum of these, less w.w / 2. */
static inline double dual_term(LinearLoss loss, const Example *example)
{
    double coef = example->coef;
    double gain = coef == 0 ? 0 : coef * (coef > 0 ? example->least : example->most);
    return loss == LOSS_HINGE ? gain : gain - coef * coef / (4 * example->cost);
}

/* The curvature of dual_term(), and of a tether of this stiffness. */
static inline double resistance(LinearLoss loss, const Example *example, double stiffness)
{
    return stiffness + (loss == LOSS_HINGE ? DBL_MIN : 0.5 / example->cost);
}

/* The coefficient that maximises dual_term() - coef * f - stiffness * (coef - anchor)^2 / 2. */
static inline double best_coef(LinearLoss loss, const Example *example, double f, double anchor,
                               double stiffness)
{
    double coef = shortfall(example, f - stiffness * anchor) / resistance(loss, example, stiffness);
    return loss == LOSS_HINGE ? between(-example->cost, coef, example->cost) : coef;
}

/* Computes both objectives afresh, from the rows as they are stored, and so the fit's gap. */
void linear_measure(LinearState *state);

static inline bool linear_is_solved(const LinearState *state)
{
    return state->fit->gap <= state->problem.tolerance;
}

static inline bool linear_is_cut_short(const LinearState *state)
{
    return state->problem.max_steps && state->fit->iterations >= state->problem.max_steps;
}

/* Counts a pass over rows and reports it. Fails if the fit is cancelled. */
MUST_CHECK bool linear_proceed(LinearState *state, Fault *fault);

/* Each ends with a measurement. The first may give up, and leave the rest to the second. */
MUST_CHECK bool linear_descend(LinearState *state, Fault *fault);
MUST_CHECK bool linear_newton(LinearState *state, Fault *fault);

/* In saved.c, for the problem's keeper. */
void linear_save(const LinearState *state);
void linear_resume(LinearState *state, SnapshotReader saved);
