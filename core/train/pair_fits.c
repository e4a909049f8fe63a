/* Makes a task for each pair of classes, solves the tasks, and joins their fits into one SVM. */
#include <string.h>

#include "core/base/memory.h"
#include "core/gram/gram_device.h"
#include "core/solver/keeper.h"
#include "core/train/solver.h"

typedef struct {
    const JobRun *run;
    const RowSet *set;
    const double *weight; /* these three are as in WeightedRows */
    const double *class_mass;
    FitKeeper *keepers;
    const FitTask *options;
    const FittedSvm *warm;
    double *y; /* targets by position; or for classes, many 1s and then many -1s */

    FitTask *tasks; /* room for each pair's, after those of the SVM before */
    size_t count;
    uint32_t *pair_rows; /* with more than two classes, the tasks' arrays end to end */
    double *pair_weight;
    size_t pair_used;
    double *guesses; /* with `warm`, the tasks' first coefficients end to end */
    size_t guesses_used;
} PairTasks;

static void pair_tasks_clear(PairTasks *pairs)
{
    g_free(pairs->y);
    g_free(pairs->pair_rows);
    g_free(pairs->pair_weight);
    g_free(pairs->guesses);
}

static size_t largest_class(const RowSet *set, size_t from, size_t to)
{
    size_t largest = 0;
    for (size_t c = from; c < to; c++)
        largest = MAX(largest, row_set_class_size(set, c));
    return largest;
}

/* Every pair finds its labels in one array, on either side of the place where 1 turns to -1. */
static bool make_labels(PairTasks *pairs, size_t *boundary, Fault *fault)
{
    const RowSet *set = pairs->set;
    *boundary = largest_class(set, 0, set->classes - 1);
    size_t count = *boundary + largest_class(set, 1, set->classes);
    pairs->y = TRY_ARRAY(double, count, fault);
    for (size_t i = 0; pairs->y && i < count; i++)
        pairs->y[i] = i < *boundary ? 1 : -1;
    return pairs->y;
}

/* Gives each row of one class the coefficient that it has in the warm SVM, against another class.
 * Both list a class's rows in rising order. */
static void guess_class(PairTasks *pairs, size_t own, size_t other)
{
    const RowSet *set = pairs->set;
    const FittedSvm *warm = pairs->warm;
    const double *coef = warm->coef + pair_slot(own, other);
    size_t v = warm->class_start[own], end = warm->class_start[own + 1];
    for (size_t i = set->class_start[own]; i < set->class_start[own + 1]; i++) {
        while (v < end && warm->source_row[v] < set->rows[i])
            v++;
        bool found = v < end && warm->source_row[v] == set->rows[i];
        pairs->guesses[pairs->guesses_used++] = found ? coef[v * (set->classes - 1)] : 0;
    }
}

static FitGuess guess_pair(PairTasks *pairs, Pair pair)
{
    const Fit *earlier = &pairs->warm->fits[pair.index];
    if (pairs->warm->set == pairs->set && fit_lends_sums(earlier))
        return (FitGuess){earlier->coef, earlier->curvature, earlier->sums};
    FitGuess guess = {pairs->guesses + pairs->guesses_used, .curvature = earlier->curvature};
    guess_class(pairs, pair.first, pair.second);
    guess_class(pairs, pair.second, pair.first);
    return guess;
}

static FitTask whole_task(PairTasks *pairs, Pair pair)
{
    const JobSpec *spec = pairs->run->spec;
    FitTask task = *pairs->options;
    task.type = spec->type;
    task.count = pairs->set->count;
    task.rows = pairs->set->rows;
    task.y = pairs->y;
    task.weight = pairs->weight;
    task.c = spec->c;
    task.nu = spec->nu;
    task.epsilon = spec->epsilon;
    task.tolerance = spec->tolerance;
    task.seed = spec->seed;
    task.gram = pairs->run->workspace->gram;
    task.keeper = pairs->keepers ? &pairs->keepers[pair.index] : NULL;
    if (pairs->warm)
        task.guess = guess_pair(pairs, pair);
    return task;
}

static void copy_class(PairTasks *pairs, size_t class)
{
    size_t first = pairs->set->class_start[class], count = row_set_class_size(pairs->set, class);
    memcpy(pairs->pair_rows + pairs->pair_used, pairs->set->rows + first, count * sizeof(uint32_t));
    if (pairs->weight)
        memcpy(pairs->pair_weight + pairs->pair_used, pairs->weight + first,
               count * sizeof(double));
    pairs->pair_used += count;
}

static FitTask pair_task(PairTasks *pairs, Pair pair, size_t boundary)
{
    FitTask task = whole_task(pairs, pair);
    size_t firsts = row_set_class_size(pairs->set, pair.first);
    task.count = firsts + row_set_class_size(pairs->set, pair.second);
    task.y += boundary - firsts;
    /* The job's nu suits its own folds, but may be infeasible on a calibration fold. */
    task.nu =
        fmin(task.nu, largest_nu(pairs->class_mass[pair.first], pairs->class_mass[pair.second]));
    if (pairs->pair_rows) {
        task.rows = pairs->pair_rows + pairs->pair_used;
        task.weight = pairs->weight ? pairs->pair_weight + pairs->pair_used : NULL;
        copy_class(pairs, pair.first);
        copy_class(pairs, pair.second);
    }
    return task;
}

static bool pair_is_trained(const PairTasks *pairs, Pair pair)
{
    return !svm_is_classifier(pairs->run->spec->type) ||
           (row_set_class_size(pairs->set, pair.first) &&
            row_set_class_size(pairs->set, pair.second));
}

static bool make_pair_tasks(PairTasks *pairs, Fault *fault)
{
    size_t classes = pairs->set->classes, boundary;
    if (!make_labels(pairs, &boundary, fault))
        return false;
    if (classes > 2) {
        size_t total = (classes - 1) * pairs->set->count;
        pairs->pair_rows = TRY_ARRAY(uint32_t, total, fault);
        pairs->pair_weight = TRY_ARRAY(double, pairs->weight ? total : 0, fault);
        if (!pairs->pair_rows || !pairs->pair_weight)
            return false;
    }
    for (Pair pair = FIRST_PAIR; pair.second < classes; pair = pair_next(pair, classes))
        if (pair_is_trained(pairs, pair))
            pairs->tasks[pairs->count++] = pair_task(pairs, pair, boundary);
    return true;
}

/* A one-class SVM's f is a sum of kernel values whose coefficients add up to nu times the rows'
 * weight. Where that sum is small, so must the tolerance be. */
static double one_class_tolerance(const PairTasks *pairs)
{
    const RowSet *set = pairs->set;
    const JobSpec *spec = pairs->run->spec;
    double sum = 0;
    for (size_t i = 0; i < set->count; i++)
        sum += (pairs->weight ? pairs->weight[i] : 1) *
               fabs(gram_diagonal(pairs->run->workspace->gram, set->rows[i]));
    return isnormal(spec->nu * sum) ? spec->tolerance * fmin(1, spec->nu * sum) : spec->tolerance;
}

static bool keeps_boundary_inside(const JobSpec *spec)
{
    return spec->type == SVM_ONE_CLASS && spec->conventions != CONVENTIONS_LIBSVM;
}

static bool make_tasks(PairTasks *pairs, Fault *fault)
{
    const RowSet *set = pairs->set;
    SvmType type = pairs->run->spec->type;
    pairs->guesses = TRY_ARRAY(double, pairs->warm ? (set->classes - 1) * set->count : 0, fault);
    if (!pairs->guesses)
        return false;
    if (svm_is_classifier(type))
        return make_pair_tasks(pairs, fault);

    if (svm_is_regression(type)) {
        pairs->y = TRY_ARRAY(double, set->count, fault);
        if (!pairs->y)
            return false;
        for (size_t i = 0; i < set->count; i++)
            pairs->y[i] = run_target(pairs->run, set->rows[i]);
    }
    pairs->tasks[pairs->count++] = whole_task(pairs, FIRST_PAIR);
    if (keeps_boundary_inside(pairs->run->spec))
        pairs->tasks->tolerance = one_class_tolerance(pairs);
    return true;
}

/* A fold may lack a rare class. Its pairs then always vote for the other class. */
static void place_fits(FittedSvm *svm, const PairTasks *pairs, const Fit *fits)
{
    size_t classes = pairs->set->classes;
    svm->pairs = class_pairs(classes);
    for (Pair pair = FIRST_PAIR; pair.second < classes; pair = pair_next(pair, classes))
        svm->fits[pair.index] =
            pair_is_trained(pairs, pair)
                ? *fits++
                : (Fit){.rho = row_set_class_size(pairs->set, pair.first) ? -1 : 1};
}

/* Takes over the fits of its tasks. */
static void take_fits(FittedSvm *svm, const PairTasks *pairs, Fit *fits)
{
    /* Rows on the boundary lie within the gap of it, on either side, and rounding may move them by
     * half the tolerance. With those inside, at most nu of the rows are outside. */
    if (keeps_boundary_inside(pairs->run->spec))
        fits->rho -= fits->gap + pairs->tasks->tolerance / 2;
    place_fits(svm, pairs, fits);
}

/* The coefficients of one class's rows in its fit against another, or NULL. */
static const double *class_coef(const FittedSvm *svm, const RowSet *set, size_t own, size_t other)
{
    const double *coef = svm->fits[pair_index(own, other, set->classes)].coef;
    return coef && other < own ? coef + row_set_class_size(set, other) : coef;
}

/* Lists the positions, counted within the class, at which any of its fits has a vector. */
static size_t find_support(const FittedSvm *svm, const RowSet *set, size_t own, uint32_t *support)
{
    size_t size = row_set_class_size(set, own), count = 0;
    memset(support, 0, size * sizeof *support);
    for (size_t other = 0; other < set->classes; other++) {
        const double *coef = other == own ? NULL : class_coef(svm, set, own, other);
        for (size_t i = 0; coef && i < size; i++)
            support[i] |= coef[i] != 0;
    }
    for (size_t i = 0; i < size; i++) {
        bool used = support[i];
        support[count] = i;
        count += used;
    }
    return count;
}

/* Also turns the class's positions in source_row into row numbers. */
static void gather_class(FittedSvm *svm, const RowSet *set, size_t own)
{
    size_t first = svm->class_start[own], end = svm->class_start[own + 1];
    size_t slots = set->classes - 1;
    for (size_t other = 0; other < set->classes; other++) {
        if (other == own)
            continue;
        const double *coef = class_coef(svm, set, own, other);
        for (size_t v = first; v < end; v++)
            svm->coef[v * slots + pair_slot(own, other)] = coef ? coef[svm->source_row[v]] : 0;
    }
    for (size_t v = first; v < end; v++)
        svm->source_row[v] = set->rows[set->class_start[own] + svm->source_row[v]];
}

static bool assemble(FittedSvm *svm, const RowSet *set, const AccelKernel *kernel, Fault *fault)
{
    size_t classes = set->classes;
    uint64_t *start = svm->class_start = g_new0(uint64_t, classes + 1);
    svm->source_row = TRY_ARRAY(uint32_t, set->count, fault);
    if (!svm->source_row)
        return false;
    for (size_t c = 0; c < classes; c++)
        start[c + 1] = start[c] + find_support(svm, set, c, svm->source_row + start[c]);

    svm->coef = TRY_ARRAY(double, (classes - 1) * start[classes], fault);
    svm->rho = TRY_ARRAY(double, svm->pairs, fault);
    if (!svm->coef || !svm->rho)
        return false;
    for (size_t c = 0; c < classes; c++)
        gather_class(svm, set, c);
    for (size_t pair = 0; pair < svm->pairs; pair++)
        svm->rho[pair] = svm->fits[pair].rho;
    svm->functions = (DecisionFunctions){*kernel,   {.rows = start[classes]}, classes, start,
                                         svm->coef, .rho = svm->rho};
    return true;
}

static bool solve(JobRun *run, const SvmOrder *orders, const PairTasks *all, size_t count,
                  FitTask *tasks, Fitter *fitter, Fault *fault)
{
    size_t total = all[count - 1].tasks + all[count - 1].count - tasks;
    g_autofree Fit *fits = TRY_ZEROS(Fit, total, fault);
    Gram *gram = all->run->workspace->gram;
    FitMonitor monitor = run_monitor(run);
    if (all->count > 1 && !all->options->gilbert)
        fit_share(gram, tasks, all->set->rows, all->set->class_start, all->set->classes);
    if (!fits || (total && !fit_all(fitter, gram, tasks, total, &monitor, fits, fault)))
        return false;
    for (size_t s = 0; s < count; s++)
        take_fits(orders[s].svm, &all[s], fits + (all[s].tasks - tasks));
    return true;
}

bool fit_pairs(JobRun *run, const SvmOrder *orders, size_t count, Fitter *fitter,
               const FitTask *options, const FittedSvm *warm, Fault *fault)
{
    size_t most = class_pairs(orders->rows->set->classes);
    g_autofree PairTasks *all = g_new0(PairTasks, count);
    g_autofree FitTask *tasks = TRY_ARRAY(FitTask, count * most, fault);
    bool done = tasks;
    for (size_t s = 0, used = 0; done && s < count; used += all[s++].count) {
        const WeightedRows *rows = orders[s].rows;
        FittedSvm *svm = orders[s].svm;
        all[s] = (PairTasks){orders[s].run, rows->set, rows->weight, rows->class_mass,
                             rows->keepers, options,   warm,         .tasks = tasks + used};
        svm->set = rows->set;
        svm->source = &orders[s].run->workspace->vectors;
        svm->fits = TRY_ZEROS(Fit, most, fault);
        done = svm->fits && make_tasks(&all[s], fault);
    }
    done = done && solve(run, orders, all, count, tasks, fitter, fault);
    for (size_t s = 0; s < count; s++) {
        done = done && assemble(orders[s].svm, all[s].set, &orders[s].run->spec->kernel, fault);
        pair_tasks_clear(&all[s]);
    }
    return done;
}
