#include "core/solver/smo/guess.h"

static size_t variable_count(const AccelDual *dual)
{
    return dual->halves * dual->rows;
}

/* One of a variable's bounds is zero. This is the other. */
static double far_bound(const AccelDual *dual, size_t v)
{
    return dual->upper[v] + dual->lower[v];
}

/* The factor that lowers the objective most, as far as the bounds allow. It is above 1 for the
 * solution at a smaller c. */
static double best_scale(const AccelDual *dual, double curvature)
{
    double gain = 0, fullest = 0;
    for (size_t v = 0; v < variable_count(dual); v++) {
        gain += dual->target[v] * dual->beta[v];
        fullest = fmax(fullest, dual->beta[v] / far_bound(dual, v));
    }
    if (fullest == 0 || !(curvature > 0))
        return 1;
    return fmin(1 / fullest, fmax(1, gain / curvature));
}

static void scale_within_bounds(AccelDual *dual, double scale)
{
    for (size_t v = 0; v < variable_count(dual); v++) {
        double bound = far_bound(dual, v), share = scale * dual->beta[v] / bound;
        dual->beta[v] = share > 1 - WEIGHT_ROUNDING ? bound : share > 0 ? scale * dual->beta[v] : 0;
    }
}

/* Takes the excess from the variables of its sign. The free ones shrink first, since those at a
 * bound are likely to belong there. */
static void restore_zero_sum(AccelDual *dual)
{
    double excess = 0, free_sum = 0;
    for (size_t v = 0; v < variable_count(dual); v++)
        excess += dual->beta[v];
    for (size_t v = 0; v < variable_count(dual); v++)
        if (dual->beta[v] * excess > 0 && dual->beta[v] != far_bound(dual, v))
            free_sum += dual->beta[v];

    double share = fabs(excess) < fabs(free_sum) ? excess / free_sum : 1;
    double left = share < 1 ? 0 : excess - free_sum;
    for (size_t v = 0; v < variable_count(dual); v++) {
        if (!(dual->beta[v] * excess > 0))
            continue;
        if (dual->beta[v] != far_bound(dual, v)) {
            dual->beta[v] *= 1 - share;
        } else {
            double taken = fabs(left) < fabs(dual->beta[v]) ? left : dual->beta[v];
            dual->beta[v] -= taken;
            left -= taken;
        }
    }
}

void dual_start_from_guess(Dual *dual, const FitTask *task)
{
    AccelDual *variables = &dual->variables;
    for (size_t i = 0; i < task->count; i++) {
        double coef = task->guess.coef[i];
        size_t half = svm_is_regression(task->type) && coef < 0;
        variables->beta[half * variables->rows + dual->position[i]] += coef;
    }
    scale_within_bounds(variables, best_scale(variables, task->guess.curvature));
    restore_zero_sum(variables);
}
