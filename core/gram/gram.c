#include "core/gram/gram_private.h"

#include <float.h>
#include <math.h>

#include "accel/matrix.h"
#include "accel/wide.h"
#include "core/base/memory.h"
#include "core/gram/duplicates.h"
#include "core/gram/kernel_functions.h"

/* Below this gamma |x|^2, offsets do no harm. */
static const double HARMLESS_OFFSET = 16;
/* The estimate of float32's error assumes that every coefficient reaches its limit. Few do, and
 * the audit catches a wrong guess, so float32 gets the benefit of the doubt. */
static const double FLOAT32_LEEWAY = 30;
/* One kernel value this wrong could spoil a row that the audit does not sample. */
static const double MOST_FLOAT32_ERROR = 1e-3;
/* Squares of numbers beyond this, either way, would leave float32's range. */
static const double FLOAT32_REACH = 1e15;
/* Sums of numbers beyond this would leave float32's range. */
static const double FLOAT32_RANGE = 1e32;

unsigned gram_threads(const Gram *gram, double cycles)
{
    return cycles < 50000 ? 1 : gram->accel->host_threads;
}

static double entry_count(const Gram *gram)
{
    return (double)matrix_length(&gram->x);
}

/* Returns the row's non-zeros. */
ALSO_WIDE static size_t measure_row(const AccelMatrix *x, size_t row, double *norm)
{
    *norm = row_norm(x, row);
    return row_nonzeros(x, row);
}

static void measure_norms(Gram *gram)
{
    double largest = 0;
    size_t nonzeros = 0;
    // clang-format off
#pragma omp parallel for num_threads(gram_threads(gram, entry_count(gram))) \
    reduction(max : largest) reduction(+ : nonzeros)
    // clang-format on
    for (size_t r = 0; r < gram->x.rows; r++) {
        nonzeros += measure_row(&gram->x, r, &gram->norm[r]);
        largest = gram->norm[r] > largest ? gram->norm[r] : largest;
    }
    gram->nonzeros = nonzeros;
    gram->largest_norm = largest;
}

static double largest_precomputed(const AccelMatrix *x)
{
    double largest = 0;
    for (size_t r = 0; r < x->rows; r++)
        for (RowEntry entry = row_entries_in(x, r, 1, x->columns); next_entry(&entry);)
            largest = fabs(entry.value) > largest ? fabs(entry.value) : largest;
    return largest;
}

static void bound_kernel(Gram *gram)
{
    const AccelKernel *kernel = &gram->kernel;
    double reach = kernel->gamma * gram->largest_norm;
    gram->largest_value = gram->sensitivity = 1;
    switch (kernel->type) {
    case ACCEL_LINEAR:
        gram->largest_value = gram->largest_norm;
        break;
    case ACCEL_POLY:
        gram->largest_value = pow(reach + fabs(kernel->coef0), kernel->degree);
        gram->sensitivity += kernel->degree;
        break;
    case ACCEL_RBF:
    case ACCEL_SIGMOID:
        gram->sensitivity += reach;
        break;
    case ACCEL_PRECOMPUTED:
        gram->largest_value = largest_precomputed(&gram->x);
        break;
    }
}

static bool is_within(double size, double reach)
{
    return size == 0 || (size < reach && size > 1 / reach);
}

static bool sizes_within(const Gram *gram, double reach)
{
    AccelKernelType type = gram->kernel.type;
    return type == ACCEL_PRECOMPUTED ||
           (is_within(gram->largest_norm, reach) &&
            (!kernel_takes(type, TAKES_GAMMA) || is_within(gram->kernel.gamma, reach)));
}

static bool float32_holds(const Gram *gram)
{
    return sizes_within(gram, FLOAT32_RANGE) && gram->largest_value < FLOAT32_RANGE;
}

static bool offsets_harm(const Gram *gram, const AccelKernel *kernel)
{
    return KERNEL_FUNCTIONS[kernel->type].shift_invariant &&
           kernel->gamma * gram->largest_given_norm > HARMLESS_OFFSET;
}

static bool check_range(Gram *gram, Fault *fault)
{
    bound_kernel(gram);
    if (!isfinite(gram->largest_value * gram->sensitivity + 4 * gram->largest_norm)) {
        fault_set(fault, ERR_OVERFLOW_IN_FIT, "the kernel's values are too large to compute");
        return fault_advise(fault, "Scale the features, or lower gamma or degree.");
    }
    if (gram->precision == PRECISION_FLOAT32 && !float32_holds(gram)) {
        fault_set(fault, ERR_PRECISION_LOST,
                  "the features, gamma or the kernel's values are beyond the range of float32: the "
                  "longest row has a length of %.3g",
                  sqrt(gram->largest_norm));
        return fault_advise(fault, "Use precision \"auto\" or \"float64\", or scale the features.");
    }
    return true;
}

static bool prepare(Gram *gram, Fault *fault)
{
    AccelMatrix *x = &gram->x;
    size_t most_columns = gram->accel->info.max_columns;
    bool too_wide = columns_scattered(x) || (most_columns && x->columns > most_columns);
    if (too_wide && gram->kernel.type != ACCEL_PRECOMPUTED &&
        !columns_renumber(&gram->columns, x, fault))
        return false;

    gram->norm = NEW_ARRAY(double, x->rows);
    if (!gram->norm)
        return fault_no_memory(fault);
    measure_norms(gram);
    gram->largest_given_norm = gram->largest_norm;
    if (offsets_harm(gram, &gram->kernel)) {
        if (!offsets_remove(x, &gram->shifted_values, fault))
            return false;
        if (gram->shifted_values)
            measure_norms(gram);
    }
    return check_range(gram, fault);
}

Gram *gram_new(Accel *accel, const AccelMatrix *x, const AccelKernel *kernel, Precision precision,
               Fault *fault)
{
    Gram *gram = TRY_ZEROS(Gram, 1, fault);
    if (!gram)
        return NULL;
    *gram = (Gram){accel, *x, *kernel, precision, .loading = PTHREAD_MUTEX_INITIALIZER};
    if (prepare(gram, fault))
        return gram;
    gram_free(gram);
    return NULL;
}

/* Whether a new Gram for this kernel would have the same rows. */
static bool has_rows_for(const Gram *gram, const AccelKernel *kernel)
{
    bool tried = offsets_harm(gram, &gram->kernel);
    return offsets_harm(gram, kernel) ? tried : !gram->shifted_values;
}

bool gram_change_kernel(Gram *gram, const AccelKernel *kernel)
{
    const AccelPlugin *plugin = gram->accel->plugin;
    if (!plugin->change_kernel || kernel->type != gram->kernel.type || !has_rows_for(gram, kernel))
        return false;
    gram->kernel = *kernel;
    for (AccelPrecision p = 0; p < (AccelPrecision)ACCEL_PRECISIONS; p++)
        if (gram->loaded[p])
            plugin->change_kernel(gram->loaded[p], kernel);
    if (gram->on_host)
        gram->host->plugin->unload(gram->on_host);
    gram->on_host = NULL;
    return check_range(gram, &(Fault){0});
}

void gram_free(Gram *gram)
{
    if (!gram)
        return;
    for (AccelPrecision p = 0; p < (AccelPrecision)ACCEL_PRECISIONS; p++)
        if (gram->loaded[p])
            gram->accel->plugin->unload(gram->loaded[p]);
    if (gram->on_host)
        gram->host->plugin->unload(gram->on_host);
    if (gram->host)
        accel_close(gram->host);
    columns_clear(&gram->columns);
    free(gram->shifted_values);
    free(gram->norm);
    free(gram->first_copy);
    free(gram);
}

double gram_diagonal(const Gram *gram, uint32_t row)
{
    return reference_kernel(&gram->kernel, &gram->x, row, &gram->x, row);
}

double gram_rounding(const Gram *gram, AccelPrecision precision)
{
    double epsilon = precision == ACCEL_FLOAT32 ? FLT_EPSILON : DBL_EPSILON;
    return epsilon * gram->sensitivity * gram->largest_value;
}

double gram_term_rounding(const Gram *gram)
{
    const double run = 16; /* like-signed terms in the total, on average */
    return gram_rounding(gram, ACCEL_FLOAT32) + run * FLT_EPSILON * gram->largest_value;
}

bool gram_suits_float32(const Gram *gram)
{
    return sizes_within(gram, FLOAT32_REACH) && is_within(gram->largest_value, FLOAT32_RANGE);
}

AccelPrecision gram_precision(const Gram *gram, double coef_norm, double tolerance)
{
    if (gram->precision != PRECISION_AUTO)
        return gram->precision == PRECISION_FLOAT32 ? ACCEL_FLOAT32 : ACCEL_FLOAT64;
    /* A careful device loses only the root of the sensitivity, in rounding its inputs. */
    double error = gram_rounding(gram, ACCEL_FLOAT32) / sqrt(gram->sensitivity) * coef_norm;
    bool enough = error < FLOAT32_LEEWAY * tolerance &&
                  FLT_EPSILON * gram->sensitivity < MOST_FLOAT32_ERROR && gram_suits_float32(gram);
    return enough || (!gram->accel->info.float64 && float32_holds(gram)) ? ACCEL_FLOAT32
                                                                         : ACCEL_FLOAT64;
}

bool gram_may_refine(const Gram *gram, AccelPrecision precision)
{
    return precision != ACCEL_FLOAT64 && gram->precision == PRECISION_AUTO;
}

AccelData *gram_data(Gram *gram, AccelPrecision precision, Fault *fault)
{
    const Accel *accel = gram->accel;
    AccelError error;
    pthread_mutex_lock(&gram->loading);
    AccelData *data = gram->loaded[precision];
    if (!data)
        data = gram->loaded[precision] =
            accel->plugin->load(accel->device, &gram->x, &gram->kernel, precision, &error);
    pthread_mutex_unlock(&gram->loading);
    if (!data)
        fault_from_accel(fault, &error);
    return data;
}

const uint32_t *gram_first_copies(Gram *gram, Fault *fault)
{
    pthread_mutex_lock(&gram->loading);
    if (!gram->first_copy)
        gram->first_copy =
            find_first_copies(&gram->x, gram->norm, gram_threads(gram, entry_count(gram)), fault);
    const uint32_t *first_copy = gram->first_copy;
    pthread_mutex_unlock(&gram->loading);
    return first_copy;
}

bool gram_offers(Gram *gram, AccelPrecision precision)
{
    const Accel *accel = gram->accel;
    if (!accel_has_precision(&accel->info, precision) || gram->precision != PRECISION_AUTO)
        return false;
    pthread_mutex_lock(&gram->loading);
    if (!gram->loaded[precision] && !gram->refused[precision]) {
        AccelError error;
        gram->loaded[precision] =
            accel->plugin->load(accel->device, &gram->x, &gram->kernel, precision, &error);
        /* A lack of memory must fail the fit, since another precision would change the model. */
        gram->refused[precision] = !gram->loaded[precision] && error.status == ACCEL_UNSUPPORTED;
    }
    bool offered = !gram->refused[precision];
    pthread_mutex_unlock(&gram->loading);
    return offered;
}

AccelPrecision gram_finer(Gram *gram, AccelPrecision precision)
{
    if (precision == ACCEL_INT8 && gram_offers(gram, ACCEL_INT16))
        return ACCEL_INT16;
    return accel_rounds_rows(precision) ? ACCEL_FLOAT32 : ACCEL_FLOAT64;
}

AccelData *gram_data_on_host(Gram *gram, const Accel **host, Fault *fault)
{
    *host = gram->accel;
    if (gram->accel->info.abilities & ABILITY_HOST)
        return gram_data(gram, ACCEL_FLOAT32, fault);

    AccelError error;
    pthread_mutex_lock(&gram->loading);
    if (!gram->host)
        gram->host = accel_open(BACKENDS[BACKEND_HOST].name,
                                &(AccelOptions){.threads = gram->accel->host_threads}, &error);
    if (gram->host && !gram->on_host)
        gram->on_host = gram->host->plugin->load(gram->host->device, &gram->x, &gram->kernel,
                                                 ACCEL_FLOAT32, &error);
    AccelData *data = gram->on_host;
    *host = gram->host;
    pthread_mutex_unlock(&gram->loading);
    if (!data)
        fault_from_accel(fault, &error);
    return data;
}
