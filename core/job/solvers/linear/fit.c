/* Poses a linear problem for each of a job's functions, and makes an SVM of their weights. */
#include "core/job/solvers/linear/fit.h"

#include <string.h>

#include "core/base/memory.h"
#include "core/base/warning.h"
#include "core/gram/columns.h"
#include "core/solver/keeper.h"
#include "core/solver/linear/linear.h"

#define NOT_LISTED UINT32_MAX
/* The bias is kept small as the other weights are, which a target so many deviations from 0 would
 * not survive. Such a target is measured from its mean. */
#define FAR_FROM_ZERO 4

typedef struct {
    JobRun *run;
    const WeightedRows *weighted;
    const FittedSvm *warm;
    FittedSvm *svm;

    LinearRows rows;
    uint32_t *listed;
    uint32_t *position; /* in the RowSet, by row */
    ColumnMap columns;
    double origin; /* of a regression's target */
    double *w;     /* by function */

    /* The functions that are solved side by side take turns with these. */
    FitProgress progress;
    bool failed;
    Fault *fault;
} WeightFits;

static void weight_fits_clear(WeightFits *fits)
{
    linear_rows_clear(&fits->rows);
    g_free(fits->listed);
    g_free(fits->position);
    columns_clear(&fits->columns);
    g_free(fits->w);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WeightFits, weight_fits_clear)

/* The solver reads the rows in the order in which they are stored. */
static bool list_rows(WeightFits *fits, Fault *fault)
{
    const RowSet *set = fits->weighted->set;
    const Workspace *workspace = fits->run->workspace;
    LinearRows *rows = &fits->rows;
    *rows = (LinearRows){workspace->x, .bias = fits->run->spec->linear.bias};
    rows->listed = fits->listed = TRY_ARRAY(uint32_t, set->count, fault);
    fits->position = TRY_ARRAY(uint32_t, rows->x.rows, fault);
    if (!fits->listed || !fits->position)
        return false;
    for (size_t row = 0; row < rows->x.rows; row++)
        fits->position[row] = NOT_LISTED;
    for (size_t i = 0; i < set->count; i++)
        fits->position[set->rows[i]] = i;
    for (size_t row = 0; row < rows->x.rows; row++)
        if (fits->position[row] != NOT_LISTED)
            fits->listed[rows->count++] = row;
    bool scattered = rows->x.columns > matrix_length(&rows->x);
    return (!scattered || columns_renumber(&fits->columns, &rows->x, fault)) &&
           linear_rows_measure(rows, workspace->accel->host_threads, fault);
}

static double target_origin(const WeightFits *fits)
{
    const JobRun *run = fits->run;
    if (!svm_is_regression(run->spec->type) || run->spec->linear.bias == 0 ||
        run->spec->conventions == CONVENTIONS_LIBSVM)
        return 0;
    double mass = 0, mean = 0, squares = 0;
    for (size_t i = 0; i < fits->rows.count; i++) {
        double weight = row_weight(run->train, fits->listed[i]);
        double off = run_target(run, fits->listed[i]) - mean;
        mass += weight;
        mean += off * weight / mass;
        squares += off * off * weight * (1 - weight / mass);
    }
    return fabs(mean) > FAR_FROM_ZERO * sqrt(squares / mass) ? mean : 0;
}

/* As in LIBLINEAR, the rest do not carry their own classes' weights. */
static Example example_of(const WeightFits *fits, size_t function, size_t row)
{
    const JobSpec *spec = fits->run->spec;
    const RowSet *set = fits->weighted->set;
    size_t position = fits->position[row];
    double cost = spec->c * weight_or_one(fits->weighted->weight, position);
    if (svm_is_regression(spec->type)) {
        double target = run_target(fits->run, row) - fits->origin;
        return (Example){target - spec->epsilon, target + spec->epsilon, .cost = cost};
    }
    if (position - set->class_start[function] < row_set_class_size(set, function))
        return (Example){1, INFINITY, .cost = cost};
    return (Example){-INFINITY, -1,
                     .cost = set->classes > 2 ? spec->c * row_weight(fits->run->train, row) : cost};
}

/* Only a search's trials keep their coefficients, for the next c on the same rows. A fold does not
 * begin at the whole fit, whose columns may be other words, and which has seen its held-out rows.
 */
static void begin_warm(const WeightFits *fits, size_t function, const LinearProblem *problem)
{
    const FittedSvm *warm = fits->warm;
    const LinearRows *rows = &fits->rows;
    if (!warm || !warm->functions.weights || warm->pairs != fits->svm->pairs)
        return;
    const double *coef = warm->fits[function].coef;
    if (!coef && fits->weighted->set != &fits->run->rows)
        return;
    for (size_t i = 0; coef && i < rows->count; i++)
        problem->examples[fits->listed[i]].coef = coef[i];
    for (RowEntry entry = row_entries(&warm->functions.vectors, function); next_entry(&entry);) {
        size_t column = columns_lookup(&fits->columns, entry.column);
        if (column < rows->x.columns)
            problem->w[column] = entry.value;
    }
    if (rows->bias != 0)
        problem->w[rows->width - 1] = -(warm->functions.rho[function] + fits->origin) / rows->bias;
}

static bool keep_coefficients(const WeightFits *fits, const Example *examples, Fit *fit,
                              Fault *fault)
{
    if (!fits->run->task->spec->search.wanted || fits->weighted->set == &fits->run->rows)
        return true;
    fit->coef = TRY_ARRAY(double, fits->rows.count, fault);
    for (size_t i = 0; fit->coef && i < fits->rows.count; i++)
        fit->coef[i] = examples[fits->listed[i]].coef;
    return fit->coef;
}

static bool relay(void *context, const FitProgress *progress)
{
    WeightFits *fits = context;
    FitMonitor monitor = run_monitor(fits->run);
    bool proceed;
#pragma omp critical
    {
        fits->progress.gap = progress->gap;
        fits->progress.iterations++;
        proceed = !fits->failed && monitor_proceed(&monitor, &fits->progress);
    }
    return proceed;
}

/* A finished function is kept with its weights as its coefficients. */
static bool recall_function(const FitKeeper *keeper, Fit *fit, double *w, size_t width)
{
    if (!keeper_recall_fit(keeper, width, fit))
        return false;
    memcpy(w, fit->coef, width * sizeof *w);
    g_clear_pointer(&fit->coef, free);
    return true;
}

static void keep_function(FitKeeper *keeper, Fit fit, double *w, size_t width)
{
    fit.coef = w;
    keeper_keep_fit(keeper, width, &fit);
}

static bool solve_function(WeightFits *fits, size_t function, unsigned threads, Fault *fault)
{
    const JobSpec *spec = fits->run->spec;
    const LinearRows *rows = &fits->rows;
    FitKeeper *keeper = fits->weighted->keepers ? &fits->weighted->keepers[function] : NULL;
    Fit *fit = &fits->svm->fits[function];
    double *w = fits->w + function * rows->width;
    if (recall_function(keeper, fit, w, rows->width))
        return true;
    g_autofree Example *examples = TRY_ARRAY(Example, rows->x.rows, fault);
    if (!examples)
        return false;
    for (size_t i = 0; i < rows->count; i++)
        examples[fits->listed[i]] = example_of(fits, function, fits->listed[i]);
    LinearProblem problem = {rows,       spec->linear.loss, spec->tolerance, spec->max_iterations,
                             spec->seed, threads,           examples,        w,
                             keeper};
    begin_warm(fits, function, &problem);
    if (!linear_solve(&problem, &(FitMonitor){relay, fits}, fit, fault))
        return false;
    fit->rho = -(rows->bias * problem.w[rows->width - 1] + fits->origin);
    if (fits->svm->pairs > 1) /* or else the whole SVM is kept next */
        keep_function(keeper, *fit, w, rows->width);
    return keep_coefficients(fits, examples, fit, fault);
}

static void run_function(WeightFits *fits, size_t function, unsigned threads)
{
    Fault fault;
    bool wanted, solved;
#pragma omp critical
    wanted = !fits->failed;
    solved = wanted && solve_function(fits, function, threads, &fault);
#pragma omp critical
    {
        fits->progress.finished += solved;
        if (!solved && !fits->failed)
            *fits->fault = fault;
        fits->failed |= !solved;
    }
}

/* Classes side by side lose no time in waiting, once there are enough of them for the threads. */
static bool solve_functions(WeightFits *fits)
{
    size_t count = fits->svm->pairs;
    unsigned threads = fits->run->workspace->accel->host_threads;
    if (count > 1 && 2 * count > threads) {
#pragma omp parallel for num_threads(threads) schedule(dynamic)
        for (size_t function = 0; function < count; function++)
            run_function(fits, function, 1);
    } else {
        for (size_t function = 0; function < count; function++)
            run_function(fits, function, threads);
    }
    return !fits->failed;
}

static bool gather_weights(const WeightFits *fits, Fault *fault)
{
    const AccelMatrix *x = &fits->run->workspace->x;
    size_t columns = fits->rows.x.columns, functions = fits->svm->pairs;
    g_autofree uint32_t *used = NULL;
    Matrix *vectors = &fits->svm->own_vectors;
    if ((fits->columns.table && !(used = matrix_used_columns(x, &columns, fault))) ||
        !matrix_restart(vectors, x->columns, functions, functions * columns, fault))
        return false;
    for (size_t function = 0; function < functions; function++) {
        const double *w = fits->w + function * fits->rows.width;
        for (size_t column = 0; column < columns; column++)
            if (w[column] != 0)
                matrix_append(vectors, used ? used[column] : column, w[column]);
        matrix_end_row(vectors);
    }
    return true;
}

static void assemble(FittedSvm *svm)
{
    size_t classes = svm->functions.classes;
    svm->class_start = g_new(uint64_t, classes + 1);
    svm->source_row = g_new(uint32_t, svm->pairs);
    svm->coef = g_new(double, svm->pairs);
    svm->rho = g_new(double, svm->pairs);
    for (size_t c = 0; c <= classes; c++)
        svm->class_start[c] = MIN(c, svm->pairs);
    for (size_t function = 0; function < svm->pairs; function++) {
        svm->source_row[function] = MODEL_NO_ROW;
        svm->coef[function] = 1;
        svm->rho[function] = svm->fits[function].rho;
    }
    svm->functions.vectors = matrix_view(&svm->own_vectors);
    svm->functions.class_start = svm->class_start;
    svm->functions.coef = svm->coef;
    svm->functions.rho = svm->rho;
}

bool fit_weights(FittedSvm *svm, JobRun *run, const WeightedRows *rows, const FittedSvm *warm,
                 Fault *fault)
{
    const JobSpec *spec = run->spec;
    /* A fit that stops early keeps traces of its start. */
    g_auto(WeightFits) fits = {run, rows, spec->max_iterations ? NULL : warm, svm, .fault = fault};
    svm->functions =
        (DecisionFunctions){spec->kernel, .classes = rows->set->classes, .weights = true};
    svm->pairs = function_count(&svm->functions);
    svm->fits = g_new0(Fit, svm->pairs);
    if (!list_rows(&fits, fault))
        return false;
    fits.origin = target_origin(&fits);
    fits.w = TRY_ZEROS(double, svm->pairs *fits.rows.width, fault);
    if (!fits.w || !solve_functions(&fits) || !gather_weights(&fits, fault))
        return false;
    assemble(svm);
    if (rows->set == &run->rows && fitted_svm_totals(svm).gap > spec->tolerance)
        warning_add(run->warnings, WARN_NOT_CONVERGED,
                    "training stopped at max_iterations; the result's gap says how far from exact");
    return true;
}
