#include "accel/cpu/scan.h"

#include <math.h>

#include "accel/wide.h"

/* The rounding of x.z - |x|^2/2 - |z|^2/2 grows with gamma |x|^2. These are its limits, by the
 * size of a word. */
static const double MOST_CANCELLATION[] = {[sizeof(float)] = 48, [sizeof(double)] = 1e4};

/* A few rows may lie so many times past the limit, if most lie as far within it. Only their values
 * against each other suffer, and the audit looks at the longest rows. */
static const double OUTLIER_LEEWAY = 8;

static unsigned threads_for_pass(const AccelData *data)
{
    return threads_for(data, (double)matrix_length(&data->x));
}

// NOLINTNEXTLINE(readability-non-const-parameter): the atomic store writes to it
static inline void mark_columns(const AccelMatrix *x, size_t row, uint32_t *used)
{
    for (uint64_t first = row_start(x, row), end = row_start(x, row + 1), at = first; at < end;
         at++) {
        uint32_t *mark = &used[stored_column(x, at, first)];
        if (!__atomic_load_n(mark, __ATOMIC_RELAXED) && stored_value(x, at) != 0)
            __atomic_store_n(mark, 1, __ATOMIC_RELAXED);
    }
}

/* `floats` is a constant, because the compiler will not lift its test out of such a loop. */
SPECIALISED MatrixScan scan_values(bool floats, const AccelMatrix *x, size_t row)
{
    double smallest = INFINITY, largest = -INFINITY, norm = 0, count = 0;
    uint64_t first = row_start(x, row), end = row_start(x, row + 1);
#pragma omp simd reduction(min : smallest) reduction(max : largest) reduction(+ : norm, count)
    for (uint64_t at = first; at < end; at++) {
        double value = floats ? x->value32[at] : x->value[at];
        double low = value != 0 ? value : INFINITY, high = value != 0 ? value : -INFINITY;
        smallest = low < smallest ? low : smallest;
        largest = high > largest ? high : largest;
        norm += value * value;
        count += value != 0 ? 1.0 : 0.0;
    }
    return (MatrixScan){smallest, largest, norm, (size_t)count, (size_t)count};
}

ALSO_WIDE static MatrixScan scan_row(const AccelMatrix x, size_t row)
{
    return x.value32 ? scan_values(true, &x, row) : scan_values(false, &x, row);
}

MatrixScan scan_rows(const AccelData *data, size_t stride)
{
    uint32_t *used = data->feature.bytes;
    const AccelMatrix x = data->x;
    double smallest = INFINITY, largest = -INFINITY, largest_norm = 0;
    size_t nonzeros = 0, longest_row = 0;
    // clang-format off
#pragma omp parallel for num_threads(threads_for_pass(data)) reduction(min : smallest) \
    reduction(max : largest, largest_norm, longest_row) reduction(+ : nonzeros)
    // clang-format on
    for (size_t r = 0; r < x.rows; r += stride) {
        MatrixScan row = scan_row(x, r);
        if (used)
            mark_columns(&x, r, used);
        smallest = row.smallest < smallest ? row.smallest : smallest;
        largest = row.largest > largest ? row.largest : largest;
        largest_norm = row.largest_norm > largest_norm ? row.largest_norm : largest_norm;
        longest_row = larger(longest_row, row.nonzeros);
        nonzeros += row.nonzeros;
    }
    return (MatrixScan){smallest, largest, largest_norm, nonzeros, longest_row};
}

ALSO_WIDE static bool row_on_lattice(const AccelMatrix *x, size_t row, double per_step)
{
    uint64_t strays = 0;
    for (uint64_t at = row_start(x, row), end = row_start(x, row + 1); at < end; at++) {
        double steps = stored_value(x, at) * per_step;
        strays += fabs(steps - nearest_step(steps)) > ACCEL_LATTICE_SLACK * steps;
    }
    return strays == 0;
}

static bool on_lattice(const AccelData *data, double per_step, size_t stride)
{
    bool all = true;
#pragma omp parallel for num_threads(threads_for_pass(data)) reduction(&& : all)
    for (size_t r = 0; r < data->x.rows; r += stride)
        all = all && row_on_lattice(&data->x, r, per_step);
    return all;
}

double find_lattice(const AccelData *data, const MatrixScan *scan, size_t stride)
{
    if (scan->smallest < 0 || scan->largest <= 0)
        return 0;
    double tops[] = {round(scan->largest / scan->smallest), scan->largest, LARGEST_INTEGER};
    for (size_t t = 0; t < sizeof tops / sizeof *tops; t++) {
        double per_step = tops[t] / scan->largest;
        if (tops[t] <= LARGEST_INTEGER && on_lattice(data, per_step, stride))
            return per_step;
    }
    return 0;
}

bool row_suits_layout(const AccelData *data, size_t row)
{
    if (!data->per_step)
        return true;
    MatrixScan scan = scan_row(data->x, row);
    bool flags = data->shape.measure == MEASURE_FLAGS;
    return scan.smallest > 0 &&
           scan.largest * data->per_step < (flags ? 1 : LARGEST_INTEGER) + 0.5 &&
           (!flags || scan.nonzeros <= LARGEST_INTEGER) &&
           row_on_lattice(&data->x, row, data->per_step);
}

double typical_square(const AccelMatrix *x, const double *centre)
{
    size_t stride = sample_stride(x);
    double sum = 0;
    for (size_t r = 0; r < x->rows; r += stride)
        sum += row_norm(x, r) - (centre ? 2 * row_dot(x, r, centre) : 0);
    return sum / (double)divide_up(x->rows, stride) + (centre ? dense_norm(centre, x->columns) : 0);
}

Measure choose_rbf_measure(const AccelData *data, double gamma, double largest_square)
{
    double limit = MOST_CANCELLATION[data->kernels->word_bytes] / gamma;
    bool only_outliers = largest_square > limit && largest_square <= OUTLIER_LEEWAY * limit &&
                         OUTLIER_LEEWAY * typical_square(&data->x, data->centre.bytes) <= limit;
    return largest_square <= limit || only_outliers ? MEASURE_PRODUCT : MEASURE_DIFFERENCE;
}
