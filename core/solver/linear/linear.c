/* Chooses a method, and judges its answer. docs/linear.md gives the reasons. */
#include "core/base/memory.h"
#include "core/solver/linear/hessian.h"
#include "core/solver/linear/state.h"

/* Newton's method is quickest while its linear systems cost no more than so many passes. */
#define CHEAP_FACTOR_PASSES 16

static void measure_rows(const void *context, size_t first, size_t end, double *sums)
{
    const LinearState *state = context;
    const LinearProblem *problem = &state->problem;
    const LinearRows *rows = problem->rows;
    double primal = 0, dual = 0;
    for (size_t i = first; i < end; i++) {
        size_t row = rows->listed[i];
        const Example *example = &problem->examples[row];
        state->f[row] = row_value_at(rows, row, problem->w);
        primal += primal_term(problem->loss, example, state->f[row]);
        if (example->coef != 0) {
            dual += dual_term(problem->loss, example);
            row_add_to(rows, row, example->coef, sums);
        }
    }
    sums[rows->width] += primal;
    sums[rows->width + 1] += dual;
}

void linear_measure(LinearState *state)
{
    const LinearRows *rows = state->problem.rows;
    const double *w = state->problem.w;
    size_t width = rows->width;
    double *sums = memset(state->dual_w, 0, (width + 2) * sizeof *sums);
    SlicedSum sum = {measure_rows, state, rows->count, 2 * rows->entries / (double)rows->count};
    slices_add(&state->slices, sum, sums, width + 2);

    state->distance = 0;
    for (size_t j = 0; j < width; j++)
        state->distance += (w[j] - sums[j]) * (w[j] - sums[j]) / 2;
    Fit *fit = state->fit;
    fit->objective = sums[width] + rows->kernels->dot(w, w, width) / 2;
    fit->bound = fmax(0, sums[width + 1] - rows->kernels->dot(sums, sums, width) / 2);
    fit->gap = fit->objective == 0 ? 0 : fabs(fit->objective - fit->bound) / fit->objective;
}

bool linear_proceed(LinearState *state, Fault *fault)
{
    Fit *fit = state->fit;
    if (keeper_wants_state(state->problem.keeper) && fit->iterations > state->resumed_at)
        linear_save(state);
    return monitor_proceed(state->monitor,
                           &(FitProgress){.gap = fit->gap, .iterations = ++fit->iterations}) ||
           fault_set(fault, ERR_CANCELLED, "the fit was cancelled");
}

static bool judge(const LinearState *state, Fault *fault)
{
    const Fit *fit = state->fit;
    if (!isfinite(fit->gap)) {
        fault_set(fault, ERR_OVERFLOW_IN_FIT, "the objective is too large to compute");
        return fault_advise(fault, "Scale the features and the target, or lower c.");
    }
    if (linear_is_solved(state) || linear_is_cut_short(state))
        return true;
    fault_set(fault, ERR_NOT_CONVERGED, "the duality gap stays at %.3g, and the tolerance is %g",
              fit->gap, state->problem.tolerance);
    return fault_advise(fault,
                        "Lower c to at most a million times its default, past which rounding hides "
                        "the optimum. Scale any features that are far above 1.");
}

static bool solve(LinearState *state, Fault *fault)
{
    bool narrow = hessian_passes(state->problem.rows) <= CHEAP_FACTOR_PASSES;
    if (!narrow && !linear_descend(state, fault))
        return false;
    bool done = !narrow && (linear_is_solved(state) || linear_is_cut_short(state));
    return (done || linear_newton(state, fault)) && judge(state, fault);
}

bool linear_solve(const LinearProblem *problem, const FitMonitor *monitor, Fit *fit, Fault *fault)
{
    const LinearRows *rows = problem->rows;
    *fit = (Fit){.gap = 1, .precision = ACCEL_FLOAT64, .audit_rows = rows->count};
    AUTO_FREE double *f = TRY_ARRAY(double, rows->x.rows, fault);
    AUTO_FREE double *dual_w = TRY_ARRAY(double, rows->width + 2, fault);
    LinearState state = {*problem, monitor, fit, .f = f, .dual_w = dual_w};
    linear_resume(&state, keeper_begin(problem->keeper));
    bool solved = f && dual_w && slices_init(&state.slices, rows, problem->threads, fault) &&
                  solve(&state, fault);
    keeper_end(problem->keeper);
    free(state.slices.partial);
    return solved;
}
