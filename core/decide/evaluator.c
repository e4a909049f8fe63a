#include "core/decide/evaluator.h"

#include <pthread.h>
#include <string.h>

#include "accel/matrix.h"
#include "core/base/memory.h"
#include "core/gram/exact.h"
#include "core/gram/kernel_functions.h"
#include "core/gram/transpose.h"

/* With fewer kernel values than this, the calling thread alone is quickest. */
static const double FEW_VALUES = 2e5;
/* The multiply-adds that a kernel's curve is worth. */
static const double CURVE_WORK = 10;
enum {
    WIDE_COLUMNS = 64,
    FEW_ROWS = EXACT_ROWS / 4, /* which do not repay patterns or Winograd's products */
};

struct Evaluator {
    DecisionFunctions functions;
    AccelMatrix vectors; /* with their columns renumbered, if they are scattered */
    size_t pairs;
    size_t entries;
    ColumnMap columns;
    double *norm;
    PatternTable patterns;
    WinogradTerms winograd;
    Transposed by_column; /* the vectors; it is made when a single row first comes */
    bool transposes;
    _Atomic bool transposed;
    pthread_mutex_t transposing;
    double *weights; /* [column * pairs + pair], for a linear kernel unless that would be larger */
};

static void copy_weights(Evaluator *evaluator)
{
    for (size_t v = 0; v < evaluator->vectors.rows; v++)
        for (RowEntry entry = row_entries(&evaluator->vectors, v); next_entry(&entry);)
            evaluator->weights[entry.column * evaluator->pairs + v] = entry.value;
}

static void sum_weights(Evaluator *evaluator)
{
    const DecisionFunctions *functions = &evaluator->functions;
    const AccelMatrix *x = &evaluator->vectors;
    size_t outputs = functions->classes - 1;
    for (size_t own = 0; own < functions->classes; own++) {
        for (size_t v = functions->class_start[own]; v < functions->class_start[own + 1]; v++) {
            for (size_t o = 0; o < outputs; o++) {
                double *w = evaluator->weights + pair_of(functions->classes, own, o);
                double coef = functions->coef[v * outputs + o];
                for (RowEntry entry = row_entries(x, v); coef != 0 && next_entry(&entry);)
                    w[entry.column * evaluator->pairs] += coef * entry.value;
            }
        }
    }
}

/* Weights stand in for a linear kernel's vectors, unless they would be many times their size. */
static size_t most_weights(const DecisionFunctions *functions, size_t entries)
{
    size_t stored = entries + functions->vectors.rows * functions->classes;
    return functions->kernel.type == ACCEL_LINEAR ? 4 * stored : 0;
}

static bool has_weights(const DecisionFunctions *functions, size_t entries, size_t columns)
{
    return functions->weights ||
           (functions->kernel.type == ACCEL_LINEAR &&
            columns * function_count(functions) <= most_weights(functions, entries));
}

/* Whether the columns are renumbered. Weights that are mostly there are quicker where they stand.
 */
static bool has_map(const DecisionFunctions *functions, size_t entries)
{
    return functions->vectors.columns > (functions->weights ? 4 : 1) * entries;
}

/* At most. */
static size_t mapped_columns(const DecisionFunctions *functions, size_t entries)
{
    return has_map(functions, entries) ? entries : functions->vectors.columns;
}

/* A single row is quickest through the vectors' transpose, unless they are both wide and dense. */
static bool has_transpose(const AccelMatrix *x, size_t entries)
{
    return x->columns < WIDE_COLUMNS || !exact_is_dense(entries, x->rows, x->columns);
}

static bool may_have_patterns(const DecisionFunctions *functions, size_t entries)
{
    return functions->kernel.type == ACCEL_RBF && patterns_most(&functions->vectors, entries);
}

static bool takes_winograd(const DecisionFunctions *functions, size_t entries)
{
    const AccelMatrix *x = &functions->vectors;
    return functions->kernel.type == ACCEL_RBF && winograd_chosen() &&
           exact_is_dense(entries, x->rows, x->columns);
}

static bool prepare(Evaluator *evaluator, Fault *fault)
{
    AccelMatrix *x = &evaluator->vectors;
    if (evaluator->functions.kernel.type == ACCEL_PRECOMPUTED)
        return true;
    size_t entries = evaluator->entries;
    if (has_map(&evaluator->functions, entries) && !columns_renumber(&evaluator->columns, x, fault))
        return false;

    evaluator->transposes = has_transpose(&evaluator->functions.vectors, entries);
    if (has_weights(&evaluator->functions, entries, x->columns)) {
        evaluator->weights = NEW_ARRAY(double, x->columns * evaluator->pairs);
        if (!evaluator->weights)
            return fault_no_memory(fault);
        (evaluator->functions.weights ? copy_weights : sum_weights)(evaluator);
        return true;
    }
    evaluator->norm = NEW_ARRAY(double, x->rows);
    if (!evaluator->norm)
        return fault_no_memory(fault);
    for (size_t v = 0; v < x->rows; v++)
        evaluator->norm[v] = row_norm(x, v);
    if (may_have_patterns(&evaluator->functions, entries))
        patterns_find(&evaluator->patterns, x, entries);
    if (!evaluator->patterns.count && takes_winograd(&evaluator->functions, entries))
        winograd_prepare(&evaluator->winograd, &evaluator->functions.kernel, x, evaluator->norm);
    return true;
}

Evaluator *evaluator_new(const DecisionFunctions *functions, Fault *fault)
{
    Evaluator *evaluator = TRY_ZEROS(Evaluator, 1, fault);
    if (!evaluator)
        return NULL;
    evaluator->functions = *functions;
    evaluator->vectors = functions->vectors;
    evaluator->entries = matrix_nonzeros(&functions->vectors);
    evaluator->pairs = function_count(functions);
    pthread_mutex_init(&evaluator->transposing, NULL);
    if (prepare(evaluator, fault))
        return evaluator;
    evaluator_free(evaluator);
    return NULL;
}

size_t evaluator_entries(const Evaluator *evaluator)
{
    return evaluator->entries;
}

void evaluator_free(Evaluator *evaluator)
{
    if (!evaluator)
        return;
    columns_clear(&evaluator->columns);
    free(evaluator->norm);
    patterns_clear(&evaluator->patterns);
    free(evaluator->winograd.terms);
    transposed_clear(&evaluator->by_column);
    pthread_mutex_destroy(&evaluator->transposing);
    free(evaluator->weights);
    free(evaluator);
}

static void add_linear(const Evaluator *evaluator, const AccelMatrix *z, size_t row, double *values)
{
    if (evaluator->pairs == 1 && !evaluator->columns.table &&
        z->columns <= evaluator->vectors.columns) {
        *values += row_dot(z, row, evaluator->weights);
        return;
    }
    for (RowEntry entry = row_entries(z, row); next_entry(&entry);) {
        size_t column = columns_lookup(&evaluator->columns, entry.column);
        if (column >= evaluator->vectors.columns)
            continue;
        for (size_t pair = 0; pair < evaluator->pairs; pair++)
            values[pair] += entry.value * evaluator->weights[column * evaluator->pairs + pair];
    }
}

static void add_precomputed(const DecisionFunctions *functions, const AccelMatrix *z, size_t row,
                            double *values)
{
    size_t outputs = functions->classes - 1;
    for (size_t own = 0; own < functions->classes; own++) {
        for (size_t v = functions->class_start[own]; v < functions->class_start[own + 1]; v++) {
            double value = reference_kernel(&functions->kernel, z, row, &functions->vectors, v);
            for (size_t o = 0; o < outputs; o++)
                values[pair_of(functions->classes, own, o)] +=
                    functions->coef[v * outputs + o] * value;
        }
    }
}

/* One thread's memory. */
typedef struct {
    ExactPanel panel;
    double (*sums)[EXACT_ROWS]; /* by coefficient */
} Scratch;

static bool transpose_once(Evaluator *evaluator)
{
    Transposed *x = &evaluator->by_column;
    if (evaluator->transposed)
        return true;
    pthread_mutex_lock(&evaluator->transposing);
    if (!evaluator->transposed && !transposed_init(x, &evaluator->vectors, NULL, 1, &(Fault){0}))
        transposed_clear(x);
    free(x->missing_start); /* a vector has no missing cells */
    x->missing_start = NULL;
    evaluator->transposed = x->start != NULL;
    pthread_mutex_unlock(&evaluator->transposing);
    return evaluator->transposed;
}

/* The dot product of z's only row with each vector, which touches only the entries that they share.
 * NULL if there is no memory: the sums are then only slower. */
static double *only_rows_products(const Evaluator *evaluator, const AccelMatrix *z)
{
    const Transposed *x = &evaluator->by_column;
    double *products = transpose_once((Evaluator *)evaluator) ? NEW_ARRAY(double, x->rows) : NULL;
    for (RowEntry entry = row_entries(z, 0); products && next_entry(&entry);) {
        size_t column = columns_lookup(&evaluator->columns, entry.column);
        if (column >= x->columns)
            continue;
        double value = entry.value;
#pragma GCC unroll 4
        for (uint64_t at = x->start[column]; at < x->start[column + 1]; at++)
            products[x->row[at]] += value * x->value[at];
    }
    return products;
}

static bool add_expansions(const Evaluator *evaluator, Scratch *scratch, const AccelMatrix *z,
                           const uint32_t *rows, size_t count, double *values)
{
    const DecisionFunctions *functions = &evaluator->functions;
    size_t outputs = functions->classes - 1;
    AUTO_FREE double *products =
        z->rows == 1 && evaluator->transposes ? only_rows_products(evaluator, z) : NULL;
    const Expansion expansion = {&evaluator->vectors, evaluator->norm, NULL,
                                 functions->coef,     outputs,         products};
    if (!scratch->sums || !exact_fill(&scratch->panel, z, rows, count))
        return false;
    if (evaluator->patterns.count && count > FEW_ROWS)
        exact_meet_patterns(&scratch->panel, &evaluator->patterns);
    if (evaluator->winograd.terms && count > FEW_ROWS)
        exact_meet_winograd(&scratch->panel, &evaluator->winograd);
    for (size_t own = 0; own < functions->classes; own++) {
        memset(scratch->sums, 0, outputs * sizeof *scratch->sums);
        exact_sum(&scratch->panel, &expansion, functions->class_start[own],
                  functions->class_start[own + 1], scratch->sums);
        for (size_t o = 0; o < outputs; o++)
            for (size_t r = 0, pair = pair_of(functions->classes, own, o); r < count; r++)
                values[rows[r] * evaluator->pairs + pair] += scratch->sums[o][r];
    }
    return true;
}

static bool decide_some(const Evaluator *evaluator, Scratch *scratch, const AccelMatrix *z,
                        const uint32_t *rows, size_t count, double *values)
{
    const DecisionFunctions *functions = &evaluator->functions;
    for (size_t r = 0; r < count; r++) {
        double *own_values = values + rows[r] * evaluator->pairs;
        for (size_t pair = 0; pair < evaluator->pairs; pair++)
            own_values[pair] = -functions->rho[pair];
        if (evaluator->weights)
            add_linear(evaluator, z, rows[r], own_values);
        else if (functions->kernel.type == ACCEL_PRECOMPUTED)
            add_precomputed(functions, z, rows[r], own_values);
    }
    return !evaluator->norm || add_expansions(evaluator, scratch, z, rows, count, values);
}

bool evaluator_run(const Evaluator *evaluator, unsigned threads, const AccelMatrix *z,
                   const uint32_t *listed, size_t count, double *values, Fault *fault)
{
    const DecisionFunctions *functions = &evaluator->functions;
    bool many = count > EXACT_ROWS && (double)count * (double)functions->vectors.rows > FEW_VALUES;
    bool ok = true;
#pragma omp parallel num_threads(many ? threads : 1) reduction(&& : ok)
    {
        Scratch scratch = {
            exact_panel(&functions->kernel, &evaluator->columns, evaluator->vectors.columns),
            calloc(functions->classes, sizeof *scratch.sums),
        };
#pragma omp for schedule(dynamic)
        for (size_t first = 0; first < count; first += EXACT_ROWS) {
            uint32_t rows[EXACT_ROWS];
            size_t some = count - first < EXACT_ROWS ? count - first : EXACT_ROWS;
            for (size_t r = 0; r < some; r++)
                rows[r] = listed ? listed[first + r] : first + r;
            ok = ok && decide_some(evaluator, &scratch, z, rows, some, values);
        }
        exact_panel_clear(&scratch.panel);
        free(scratch.sums);
    }
    return ok || fault_no_memory(fault);
}

bool evaluator_sums_kernels(const DecisionFunctions *functions, size_t entries)
{
    return functions->kernel.type != ACCEL_PRECOMPUTED &&
           !has_weights(functions, entries, mapped_columns(functions, entries));
}

size_t evaluator_memory(const DecisionFunctions *functions, size_t entries)
{
    const AccelMatrix *x = &functions->vectors;
    if (functions->kernel.type == ACCEL_PRECOMPUTED)
        return 0;
    size_t columns = mapped_columns(functions, entries);
    size_t map = has_map(functions, entries)
                     ? entries * 11 * sizeof(uint32_t) + x->rows * sizeof(uint64_t)
                     : 0;
    if (has_weights(functions, entries, columns))
        return map + columns * function_count(functions) * sizeof(double);
    size_t for_sums = (x->rows + columns) * sizeof(double) +
                      takes_winograd(functions, entries) * x->rows * sizeof(double) +
                      may_have_patterns(functions, entries) * patterns_memory(x, entries) +
                      has_transpose(x, entries) * entries * MATRIX_ENTRY_BYTES;
    return map + larger(for_sums, most_weights(functions, entries) * sizeof(double));
}

DecisionCost evaluator_cost(const DecisionFunctions *functions, size_t rows, size_t width)
{
    const AccelMatrix *x = &functions->vectors;
    size_t entries = matrix_length(x), columns = mapped_columns(functions, entries);
    double pairs = (double)function_count(functions);
    if (has_weights(functions, entries, columns))
        return (DecisionCost){.row_work = (double)(width + 1) * pairs, .row_step = 1};

    size_t lines = smaller(columns, smaller(rows, EXACT_ROWS) * width) + functions->classes;
    size_t patterns =
        rows > FEW_ROWS && may_have_patterns(functions, entries) ? patterns_most(x, entries) : 0;
    return (DecisionCost){
        .row_work =
            (double)entries + (double)x->rows * (CURVE_WORK + (double)functions->classes) + pairs,
        .row_step = EXACT_ROWS,
        .memory = columns * sizeof(uint32_t) +
                  ((2 * EXACT_ROWS + EXACT_BLOCK) * lines + EXACT_ROWS * patterns + x->rows) *
                      sizeof(double),
    };
}
