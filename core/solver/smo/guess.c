#include "core/solver/smo/guess.h"

#include <string.h>

#include "core/base/memory.h"

/* Making a guess feasible moves many coefficients by less than this share, which float32 sums do
 * not notice. */
static const double UNNOTICED_SHARE = 1e-9;

static size_t variable_count(const AccelDual *dual)
{
    return dual->halves * dual->rows;
}

/* One of a variable's bounds is zero. This is the other. */
static double far_bound(const AccelDual *dual, size_t v)
{
    return dual->upper[v] + dual->lower[v];
}

/* The largest share of its bound that a variable has. */
static double fullest_share(const AccelDual *dual)
{
    double fullest = 0;
    for (size_t v = 0; v < variable_count(dual); v++)
        fullest = fmax(fullest, dual->beta[v] / far_bound(dual, v));
    return fullest;
}

/* The factor that lowers the objective most, as far as the bounds allow. It is above 1 for the
 * solution at a smaller c. */
static double best_scale(const AccelDual *dual, double curvature)
{
    double gain = 0, fullest = fullest_share(dual);
    for (size_t v = 0; v < variable_count(dual); v++)
        gain += dual->target[v] * dual->beta[v];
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

static double sum_of_sign(const AccelDual *dual, double sign)
{
    double sum = 0;
    for (size_t v = 0; v < variable_count(dual); v++)
        if (dual->beta[v] * sign > 0)
            sum += dual->beta[v];
    return sum;
}

/* Takes the excess from the variables of its sign. The free ones shrink first, since those at a
 * bound are likely to belong there. */
static void take_excess(AccelDual *dual, double excess)
{
    double free_sum = 0;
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

/* Gives what is lacking to the variables of its sign, from the last, as new rows tend to be. */
static void make_up(AccelDual *dual, double lack)
{
    for (size_t v = variable_count(dual); v-- > 0 && lack != 0;) {
        double room = far_bound(dual, v) - dual->beta[v];
        if (!(room * lack > 0))
            continue;
        bool fills = fabs(room) <= fabs(lack);
        dual->beta[v] = fills ? far_bound(dual, v) : dual->beta[v] + lack;
        lack = fills ? lack - room : 0;
    }
}

/* The formulations with nu fix the sum of each sign's variables. Returns by what it first scaled
 * them all. */
static double restore_sums(AccelDual *dual, const double wanted[2])
{
    double fullest = fullest_share(dual), total = sum_of_sign(dual, 1) - sum_of_sign(dual, -1);
    double scale = fullest > 0 ? fmin(1 / fullest, (wanted[0] - wanted[1]) / total) : 1;
    scale_within_bounds(dual, scale);
    for (size_t side = 0; side < 2; side++) {
        double excess = sum_of_sign(dual, wanted[side]) - wanted[side];
        if (excess * wanted[side] > 0)
            take_excess(dual, excess);
        else
            make_up(dual, -excess);
    }
    return scale;
}

static void restore_zero_sum(AccelDual *dual)
{
    double excess = 0;
    for (size_t v = 0; v < variable_count(dual); v++)
        excess += dual->beta[v];
    take_excess(dual, excess);
}

void dual_start_from_guess(Dual *dual, const FitTask *task)
{
    AccelDual *variables = &dual->variables;
    const double sums[] = {sum_of_sign(variables, 1), sum_of_sign(variables, -1)};
    memset(variables->beta, 0, variable_count(variables) * sizeof *variables->beta);
    for (size_t i = 0; i < task->count; i++) {
        double coef = task->guess.coef[i];
        size_t half = svm_is_regression(task->type) && coef < 0;
        variables->beta[half * variables->rows + dual->position[i]] += coef;
    }
    if (sums[0] > 0) {
        dual->guess_scale = restore_sums(variables, sums);
        return;
    }
    dual->guess_scale = best_scale(variables, task->guess.curvature);
    scale_within_bounds(variables, dual->guess_scale);
    restore_zero_sum(variables);
}

bool active_begin_from_guess(ActiveRows *active, const FitTask *task, Fault *fault)
{
    const Dual *dual = active->dual;
    size_t rows = dual->variables.rows;
    AUTO_FREE double *coef = TRY_ZEROS(double, rows, fault);
    AUTO_FREE double *f = TRY_ARRAY(double, rows, fault);
    if (!coef || !f)
        return false;
    for (size_t p = 0; p < rows; p++)
        f[p] = NAN;
    for (size_t i = 0; i < task->count; i++) {
        coef[dual->position[i]] += dual->guess_scale * task->guess.coef[i];
        if (isfinite(task->guess.sums[i]))
            f[dual->position[i]] = dual->guess_scale * task->guess.sums[i];
    }
    for (size_t p = 0; p < rows; p++) {
        double present = dual_coef(&dual->variables, p);
        if (fabs(present - coef[p]) <= UNNOTICED_SHARE * fabs(present))
            coef[p] = present;
    }
    return active_begin_at(active, coef, f, fault);
}
