#include "core/decide/decider.h"

#include <pthread.h>
#include <string.h>

#include "accel/matrix.h"
#include "core/base/memory.h"
#include "core/decide/screen.h"
#include "core/gram/exact.h"
#include "core/gram/kernel_functions.h"
#include "core/gram/transpose.h"

/* With fewer kernel values than this, the calling thread alone is quickest. */
static const double FEW_VALUES = 2e5;
/* A device must first load the vectors, which is worth it only for at least so many rows. */
enum {
    DEVICE_ROWS = 512
};
/* The multiply-adds that a kernel's curve is worth. */
static const double CURVE_WORK = 10;

struct Decider {
    DecisionFunctions functions;
    AccelMatrix vectors; /* with their columns renumbered, if they are scattered */
    size_t pairs;
    ColumnMap columns;
    double *norm;
    Transposed by_column; /* the vectors; it is made when a single row first comes */
    _Atomic bool transposed;
    pthread_mutex_t transposing;
    double *weights; /* [column * pairs + pair], for a linear kernel unless that would be larger */
};

/* The pair in which class `own`'s coefficient number `output` counts. */
static size_t pair_of(size_t classes, size_t own, size_t output)
{
    return pair_index(own, output + (output >= own), classes);
}

static void sum_weights(Decider *decider)
{
    const DecisionFunctions *functions = &decider->functions;
    const AccelMatrix *x = &decider->vectors;
    size_t outputs = functions->classes - 1;
    for (size_t own = 0; own < functions->classes; own++) {
        for (size_t v = functions->class_start[own]; v < functions->class_start[own + 1]; v++) {
            for (size_t o = 0; o < outputs; o++) {
                double *w = decider->weights + pair_of(functions->classes, own, o);
                double coef = functions->coef[v * outputs + o];
                for (RowEntry entry = row_entries(x, v); coef != 0 && next_entry(&entry);)
                    w[entry.column * decider->pairs] += coef * entry.value;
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
    return functions->kernel.type == ACCEL_LINEAR &&
           columns * class_pairs(functions->classes) <= most_weights(functions, entries);
}

static bool prepare(Decider *decider, Fault *fault)
{
    AccelMatrix *x = &decider->vectors;
    if (decider->functions.kernel.type == ACCEL_PRECOMPUTED)
        return true;
    if (columns_scattered(x) && !columns_renumber(&decider->columns, x, fault))
        return false;

    if (has_weights(&decider->functions, matrix_nonzeros(x), x->columns)) {
        decider->weights = NEW_ARRAY(double, x->columns * decider->pairs);
        if (!decider->weights)
            return fault_no_memory(fault);
        sum_weights(decider);
        return true;
    }
    decider->norm = NEW_ARRAY(double, x->rows);
    if (!decider->norm)
        return fault_no_memory(fault);
    for (size_t v = 0; v < x->rows; v++)
        decider->norm[v] = row_norm(x, v);
    return true;
}

Decider *decider_new(const DecisionFunctions *functions, Fault *fault)
{
    Decider *decider = TRY_ZEROS(Decider, 1, fault);
    if (!decider)
        return NULL;
    decider->functions = *functions;
    decider->vectors = functions->vectors;
    decider->pairs = class_pairs(functions->classes);
    pthread_mutex_init(&decider->transposing, NULL);
    if (prepare(decider, fault))
        return decider;
    decider_free(decider);
    return NULL;
}

void decider_free(Decider *decider)
{
    if (!decider)
        return;
    columns_clear(&decider->columns);
    free(decider->norm);
    transposed_clear(&decider->by_column);
    pthread_mutex_destroy(&decider->transposing);
    free(decider->weights);
    free(decider);
}

static void add_linear(const Decider *decider, const AccelMatrix *z, size_t row, double *values)
{
    for (RowEntry entry = row_entries(z, row); next_entry(&entry);) {
        size_t column = columns_lookup(&decider->columns, entry.column);
        if (column >= decider->vectors.columns)
            continue;
        for (size_t pair = 0; pair < decider->pairs; pair++)
            values[pair] += entry.value * decider->weights[column * decider->pairs + pair];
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

static bool transpose_once(Decider *decider)
{
    Transposed *x = &decider->by_column;
    if (decider->transposed)
        return true;
    pthread_mutex_lock(&decider->transposing);
    if (!decider->transposed && !transposed_init(x, &decider->vectors, NULL, 1, &(Fault){0}))
        transposed_clear(x);
    free(x->missing_start); /* a vector has no missing cells */
    x->missing_start = NULL;
    decider->transposed = x->start != NULL;
    pthread_mutex_unlock(&decider->transposing);
    return decider->transposed;
}

/* The dot product of z's only row with each vector, which touches only the entries that they share.
 * NULL if there is no memory: the sums are then only slower. */
static double *only_rows_products(const Decider *decider, const AccelMatrix *z)
{
    const Transposed *x = &decider->by_column;
    double *products = transpose_once((Decider *)decider) ? NEW_ARRAY(double, x->rows) : NULL;
    for (RowEntry entry = row_entries(z, 0); products && next_entry(&entry);) {
        size_t column = columns_lookup(&decider->columns, entry.column);
        if (column >= x->columns)
            continue;
        double value = entry.value;
#pragma GCC unroll 4
        for (uint64_t at = x->start[column]; at < x->start[column + 1]; at++)
            products[x->row[at]] += value * x->value[at];
    }
    return products;
}

static bool add_expansions(const Decider *decider, Scratch *scratch, const AccelMatrix *z,
                           const uint32_t *rows, size_t count, double *values)
{
    const DecisionFunctions *functions = &decider->functions;
    size_t outputs = functions->classes - 1;
    AUTO_FREE double *products = z->rows == 1 ? only_rows_products(decider, z) : NULL;
    const Expansion expansion = {&decider->vectors, decider->norm, NULL,
                                 functions->coef,   outputs,       products};
    if (!scratch->sums || !exact_fill(&scratch->panel, z, rows, count))
        return false;
    for (size_t own = 0; own < functions->classes; own++) {
        memset(scratch->sums, 0, outputs * sizeof *scratch->sums);
        exact_sum(&scratch->panel, &expansion, functions->class_start[own],
                  functions->class_start[own + 1], scratch->sums);
        for (size_t o = 0; o < outputs; o++)
            for (size_t r = 0, pair = pair_of(functions->classes, own, o); r < count; r++)
                values[rows[r] * decider->pairs + pair] += scratch->sums[o][r];
    }
    return true;
}

static bool decide_some(const Decider *decider, Scratch *scratch, const AccelMatrix *z,
                        const uint32_t *rows, size_t count, double *values)
{
    const DecisionFunctions *functions = &decider->functions;
    for (size_t r = 0; r < count; r++) {
        double *own_values = values + rows[r] * decider->pairs;
        for (size_t pair = 0; pair < decider->pairs; pair++)
            own_values[pair] = -functions->rho[pair];
        if (decider->weights)
            add_linear(decider, z, rows[r], own_values);
        else if (functions->kernel.type == ACCEL_PRECOMPUTED)
            add_precomputed(functions, z, rows[r], own_values);
    }
    return !decider->norm || add_expansions(decider, scratch, z, rows, count, values);
}

/* Fills in the values of the listed rows, or of the first `count` if `listed` is NULL. */
static bool decide_exactly(const Decider *decider, const Accel *accel, const AccelMatrix *z,
                           const uint32_t *listed, size_t count, double *values, Fault *fault)
{
    const DecisionFunctions *functions = &decider->functions;
    bool many = count > EXACT_ROWS && (double)count * (double)functions->vectors.rows > FEW_VALUES;
    bool ok = true;
#pragma omp parallel num_threads(accel &&many ? accel->host_threads : 1) reduction(&& : ok)
    {
        Scratch scratch = {
            exact_panel(&functions->kernel, &decider->columns, decider->vectors.columns),
            calloc(functions->classes, sizeof *scratch.sums),
        };
#pragma omp for schedule(dynamic)
        for (size_t first = 0; first < count; first += EXACT_ROWS) {
            uint32_t rows[EXACT_ROWS];
            size_t some = count - first < EXACT_ROWS ? count - first : EXACT_ROWS;
            for (size_t r = 0; r < some; r++)
                rows[r] = listed ? listed[first + r] : first + r;
            ok = ok && decide_some(decider, &scratch, z, rows, some, values);
        }
        exact_panel_clear(&scratch.panel);
        free(scratch.sums);
    }
    return ok || fault_no_memory(fault);
}

/* The device settles the rows that lie well away from the boundary, and the host the rest. If the
 * host finds the device less accurate than was assumed, or the device fails, it does them all. */
static bool decide_signs(const Decider *decider, Accel *accel, const AccelMatrix *z, double *values,
                         Fault *fault)
{
    Screening screening = {0};
    bool trusted =
        screen_rows(&screening, accel, &decider->functions, z, values) &&
        decide_exactly(decider, accel, z, screening.doubtful, screening.count, values, fault) &&
        screening_held(&screening, values);
    screening_clear(&screening);
    return trusted || decide_exactly(decider, accel, z, NULL, z->rows, values, fault);
}

/* With more classes the host is quicker: it computes a kernel value once for all pairs. */
static bool device_pays(const DecisionFunctions *functions, DecisionNeed need, size_t rows)
{
    return need == DECIDE_SIGNS && functions->classes == 2 && rows >= DEVICE_ROWS &&
           functions->vectors.rows >= DEVICE_ROWS;
}

bool decider_run(const Decider *decider, Accel *accel, const AccelMatrix *rows, DecisionNeed need,
                 double *values, Fault *fault)
{
    if (accel && decider->norm && device_pays(&decider->functions, need, rows->rows))
        return decide_signs(decider, accel, rows, values, fault);
    return decide_exactly(decider, accel, rows, NULL, rows->rows, values, fault);
}

size_t decider_memory(const DecisionFunctions *functions, size_t entries)
{
    const AccelMatrix *x = &functions->vectors;
    if (functions->kernel.type == ACCEL_PRECOMPUTED)
        return 0;
    size_t columns = smaller(x->columns, entries);
    size_t map =
        x->columns > entries ? entries * 11 * sizeof(uint32_t) + x->rows * sizeof(uint64_t) : 0;
    if (has_weights(functions, entries, columns))
        return map + columns * class_pairs(functions->classes) * sizeof(double);
    size_t norms_and_transpose =
        (x->rows + columns) * sizeof(double) + entries * MATRIX_ENTRY_BYTES;
    return map + larger(norms_and_transpose, most_weights(functions, entries) * sizeof(double));
}

DecisionCost decider_cost(const DecisionFunctions *functions, DecisionNeed need, size_t rows,
                          size_t width)
{
    const AccelMatrix *x = &functions->vectors;
    size_t entries = matrix_length(x), columns = smaller(x->columns, entries);
    double pairs = (double)class_pairs(functions->classes);
    if (has_weights(functions, entries, columns))
        return (DecisionCost){.row_work = (double)(width + 1) * pairs, .row_step = 1};

    size_t lines = smaller(columns, smaller(rows, EXACT_ROWS) * width) + functions->classes;
    DecisionCost cost = {
        .row_work =
            (double)entries + (double)x->rows * (CURVE_WORK + (double)functions->classes) + pairs,
        .row_step = EXACT_ROWS,
        .memory = columns * sizeof(uint32_t) + (lines * EXACT_ROWS + x->rows) * sizeof(double),
    };
    if (functions->kernel.type != ACCEL_PRECOMPUTED && device_pays(functions, need, rows)) {
        cost.uses_device = true;
        cost.row_step = DEVICE_ROWS;
        cost.memory += screening_memory(x->rows + rows, entries + rows * width);
    }
    return cost;
}
