/* The formulations are those of Chang and Lin, "LIBSVM: a library for support vector machines",
 * sections 2 and 4.1.5, with each alpha multiplied by its sign. */
#include "core/solver/smo/dual.h"

#include <string.h>

#include "core/base/memory.h"
#include "core/base/random.h"
#include "core/gram/gram_device.h"
#include "core/solver/smo/guess.h"

static double y_of(const FitTask *task, size_t i)
{
    return task->type == SVM_ONE_CLASS ? 1 : task->y[i];
}

/* Gives out the positions, and sums the weights at each. */
static bool merge_duplicates(Dual *dual, const uint32_t *first_copy, const FitTask *task, double *y,
                             double *weight)
{
    size_t slots = 2, count = 0;
    while (slots < 2 * task->count)
        slots *= 2;
    AUTO_FREE uint32_t *table = NEW_ARRAY(uint32_t, slots); /* a position plus 1 */
    if (!table)
        return false;

    for (size_t i = 0; i < task->count; i++) {
        uint32_t row = first_copy[task->rows[i]];
        double target = y_of(task, i);
        uint64_t bits;
        memcpy(&bits, &target, sizeof bits);
        size_t at = random_mix(bits + row) & (slots - 1);
        while (table[at] && (dual->rows[table[at] - 1] != row || y[table[at] - 1] != target))
            at = (at + 1) & (slots - 1);
        if (!table[at]) {
            dual->rows[count] = row;
            y[count] = target;
            table[at] = ++count;
        }
        dual->position[i] = table[at] - 1;
        weight[table[at] - 1] += weight_or_one(task->weight, i);
    }
    dual->variables.rows = count;
    return true;
}

static double target_of(const FitTask *task, double y, double sign)
{
    switch (task->type) {
    case SVM_C_SVC:
    case SVM_NU_SVR:
        return y;
    case SVM_EPSILON_SVR:
        return y - sign * task->epsilon;
    default:
        return 0;
    }
}

/* What the alphas of each sign add up to, at first. */
static double starting_sum(const FitTask *task)
{
    if (task->type == SVM_C_SVC || task->type == SVM_EPSILON_SVR)
        return 0;
    double sum = task->nu * fit_unit_bound(task) * sum_of_weights(task->weight, task->count);
    return task->type == SVM_ONE_CLASS ? sum : sum / 2;
}

static void set_variables(AccelDual *dual, const FitTask *task, const double *y,
                          const double *weight)
{
    double sum = starting_sum(task), left[] = {sum, sum};
    for (size_t half = 0; half < dual->halves; half++) {
        for (size_t p = 0; p < dual->rows; p++) {
            size_t v = half * dual->rows + p;
            bool negative = svm_is_regression(task->type) ? half == 1 : y[p] < 0;
            double bound = fit_unit_bound(task) * weight[p];
            double alpha = left[negative] < bound ? left[negative] : bound;
            left[negative] -= alpha;
            dual->target[v] = target_of(task, y[p], negative ? -1 : 1);
            dual->lower[v] = negative ? -bound : 0;
            dual->upper[v] = negative ? 0 : bound;
            dual->beta[v] = negative ? -alpha : alpha;
        }
    }
}

static bool allocate_variables(Dual *dual, Fault *fault)
{
    AccelDual *variables = &dual->variables;
    size_t count = variables->halves * variables->rows;
    variables->target = TRY_ZEROS(double, 4 * count + variables->rows, fault);
    if (!variables->target)
        return false;
    variables->lower = variables->target + count;
    variables->upper = variables->lower + count;
    variables->beta = variables->upper + count;
    dual->f = variables->beta + count;
    return true;
}

bool dual_init(Dual *dual, Gram *gram, const FitTask *task, Fault *fault)
{
    *dual = (Dual){
        .variables.halves = svm_is_regression(task->type) ? 2 : 1,
        .variables.two_sums = task->type == SVM_NU_SVC || task->type == SVM_NU_SVR,
        .rows = NEW_ARRAY(uint32_t, task->count),
        .position = NEW_ARRAY(uint32_t, task->count),
    };
    const uint32_t *first_copy = gram_first_copies(gram, fault);
    if (!first_copy)
        return false;
    AUTO_FREE double *y = NEW_ARRAY(double, task->count);
    AUTO_FREE double *weight = NEW_ARRAY(double, task->count);
    if (!dual->rows || !dual->position || !y || !weight ||
        !merge_duplicates(dual, first_copy, task, y, weight))
        return fault_no_memory(fault);

    AccelDual *variables = &dual->variables;
    if (!allocate_variables(dual, fault))
        return false;
    set_variables(variables, task, y, weight);
    if (task->guess.coef)
        dual_start_from_guess(dual, task);
    return true;
}

static size_t variable_in_whole(const Dual *part, size_t v)
{
    size_t rows = part->variables.rows;
    return v / rows * part->whole->variables.rows + part->position[v % rows];
}

bool dual_init_part(Dual *part, Dual *whole, const bool *marked, size_t count, Fault *fault)
{
    const AccelDual *all = &whole->variables;
    *part = (Dual){{.rows = count, .halves = all->halves, .two_sums = all->two_sums},
                   .rows = TRY_ARRAY(uint32_t, count, fault),
                   .position = TRY_ARRAY(uint32_t, count, fault),
                   .whole = whole};
    if (!part->rows || !part->position || !allocate_variables(part, fault))
        return false;
    for (size_t p = 0, taken = 0; p < all->rows; p++) {
        if (marked[p]) {
            part->rows[taken] = whole->rows[p];
            part->position[taken++] = p;
        }
    }
    const AccelDual *own = &part->variables;
    for (size_t v = 0; v < own->halves * own->rows; v++) {
        size_t from = variable_in_whole(part, v);
        own->target[v] = all->target[from];
        own->lower[v] = all->lower[from];
        own->upper[v] = all->upper[from];
        own->beta[v] = all->beta[from];
    }
    return true;
}

void dual_update_whole(const Dual *part)
{
    const AccelDual *own = &part->variables;
    for (size_t v = 0; v < own->halves * own->rows; v++)
        part->whole->variables.beta[variable_in_whole(part, v)] = own->beta[v];
    for (size_t p = 0; p < own->rows; p++)
        part->whole->f[part->position[p]] = part->f[p];
}

void dual_clear(Dual *dual)
{
    free(dual->variables.target);
    free(dual->rows);
    free(dual->position);
    *dual = (Dual){0};
}

/* How far rounding in the sum of the variables may leave one of them from its bound. */
static double sum_rounding(const AccelDual *dual)
{
    double sum = 0;
    for (size_t v = 0; v < dual->halves * dual->rows; v++)
        sum += fabs(dual->beta[v]);
    return WEIGHT_ROUNDING * sum;
}

/* The gradient that a group's free variables share. Without any, the middle of what the others
 * allow. */
static double group_level(const AccelDual *dual, size_t group, const double *f)
{
    double free_sum = 0, at_least = -INFINITY, at_most = INFINITY, rounding = sum_rounding(dual);
    size_t free_count = 0;
    for (size_t v = 0; v < dual->halves * dual->rows; v++) {
        if (dual_group(dual, v) != group)
            continue;
        double g = f[dual_position(dual, v)] - dual->target[v];
        double room_above = dual->upper[v] - dual->beta[v];
        double room_below = dual->beta[v] - dual->lower[v];
        if (room_above <= fmin(rounding, room_below)) {
            at_least = g > at_least ? g : at_least;
        } else if (room_below <= rounding) {
            at_most = g < at_most ? g : at_most;
        } else {
            free_sum += g;
            free_count++;
        }
    }
    if (free_count > 0)
        return free_sum / (double)free_count;
    if (isinf(at_least) || isinf(at_most))
        return isinf(at_least) ? at_most : at_least;
    return (at_least + at_most) / 2;
}

double dual_margin(const Dual *dual, const FitTask *task, const double *f)
{
    if (task->type != SVM_NU_SVC)
        return 1;
    return (group_level(&dual->variables, 0, f) - group_level(&dual->variables, 1, f)) / 2;
}

static double curvature_of(const AccelDual *dual, const double *f)
{
    double sum = 0;
    for (size_t p = 0; p < dual->rows; p++)
        sum += dual_coef(dual, p) * f[p];
    return sum;
}

static double objective_of(const AccelDual *dual, const double *f)
{
    double sum = 0;
    for (size_t half = 0, v = 0; half < dual->halves; half++)
        for (size_t p = 0; p < dual->rows; p++, v++)
            sum += dual->beta[v] * (f[p] / 2 - dual->target[v]);
    return sum;
}

/* Shares each position's coefficient among its duplicates, filling one after another. */
static void spread_coef(const Dual *dual, const FitTask *task, double *left, Fit *fit)
{
    const AccelDual *variables = &dual->variables;
    double rounding = sum_rounding(variables);
    for (size_t p = 0; p < variables->rows; p++) {
        double coef = dual_coef(variables, p), bound = variables->upper[p] - variables->lower[p];
        left[p] = fabs(coef) <= fmin(rounding, bound / 2) ? 0 : coef; /* as group_level() took it */
    }
    for (size_t i = 0; i < task->count; i++) {
        double *rest = &left[dual->position[i]],
               bound = fit_unit_bound(task) * weight_or_one(task->weight, i);
        bool full = fabs(*rest) >= bound * (1 - WEIGHT_ROUNDING);
        fit->coef[i] = full ? copysign(bound, *rest) : *rest + 0.0;
        fit->bounded += full;
        *rest = fabs(*rest) > bound * (1 + WEIGHT_ROUNDING) ? *rest - fit->coef[i] : 0;
    }
}

bool dual_to_fit(const Dual *dual, const FitTask *task, const double *f, Fit *fit, Fault *fault)
{
    const AccelDual *variables = &dual->variables;
    AUTO_FREE double *left = NEW_ARRAY(double, variables->rows);
    fit->coef = left ? NEW_ARRAY(double, 2 * task->count) : NULL;
    if (!fit->coef)
        return fault_no_memory(fault);
    fit->sums = fit->coef + task->count;
    spread_coef(dual, task, left, fit);

    double positive = group_level(variables, 0, f);
    double negative = variables->two_sums ? group_level(variables, 1, f) : positive;
    double margin = dual_margin(dual, task, f), alphas = 0;
    for (size_t i = 0; i < task->count; i++) {
        fit->coef[i] /= margin;
        fit->sums[i] = f[dual->position[i]] / margin;
        alphas += fabs(fit->coef[i]);
    }
    fit->sum_doubt /= margin;
    fit->rho = (positive + negative) / 2 / margin;
    fit->objective = objective_of(variables, f) / (margin * margin);
    fit->curvature = curvature_of(variables, f) / (margin * margin);
    if (task->type == SVM_NU_SVC)
        fit->implied = 1 / margin;
    else if (task->type == SVM_NU_SVR)
        fit->implied = (negative - positive) / 2;
    else
        fit->implied = alphas / (fit_unit_bound(task) * sum_of_weights(task->weight, task->count));
    return true;
}
