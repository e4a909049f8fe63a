#include "accel/cpu/scan.h"

#include <math.h>

/* Text files often hold k/255 to six digits. Rounding such values to their lattice moves kernel
 * values about as far as float32 sums would. */
static const double LATTICE_SLACK = 5.1e-6;

static unsigned threads_for_pass(const AccelData *data)
{
    return threads_for(data, (double)matrix_length(&data->x));
}

MatrixScan scan_matrix(const AccelData *data)
{
    const AccelMatrix x = data->x;
    uint32_t *used = data->feature.bytes;
    double smallest = INFINITY, largest = -INFINITY, largest_norm = 0;
    size_t nonzeros = 0, longest_row = 0;
#pragma omp parallel for num_threads(threads_for_pass(data)) reduction(min                         \
                                                                       : smallest)                 \
    reduction(max                                                                                  \
              : largest, largest_norm, longest_row) reduction(+ : nonzeros)
    for (size_t r = 0; r < x.rows; r++) {
        double norm = 0;
        size_t count = 0;
        for (RowEntry entry = row_entries(&x, r); next_entry(&entry); count++) {
            smallest = entry.value < smallest ? entry.value : smallest;
            largest = entry.value > largest ? entry.value : largest;
            norm += entry.value * entry.value;
            if (!__atomic_load_n(&used[entry.column], __ATOMIC_RELAXED))
                __atomic_store_n(&used[entry.column], 1, __ATOMIC_RELAXED);
        }
        largest_norm = fmax(largest_norm, norm);
        longest_row = larger(longest_row, count);
        nonzeros += count;
    }
    return (MatrixScan){smallest, largest, largest_norm, nonzeros, longest_row};
}

static bool row_on_lattice(const AccelMatrix *x, size_t row, double per_step)
{
    double excess = 0;
    uint64_t first = row_start(x, row), end = row_start(x, row + 1);
#pragma omp simd reduction(max : excess)
    for (uint64_t at = first; at < end; at++) {
        double steps = stored_value(x, at) * per_step;
        double off = fabs(steps - nearest_step(steps)) - LATTICE_SLACK * steps;
        excess = off > excess ? off : excess;
    }
    return excess == 0;
}

static bool on_lattice(const AccelData *data, double per_step)
{
    bool all = true;
#pragma omp parallel for num_threads(threads_for_pass(data)) reduction(&& : all)
    for (size_t r = 0; r < data->x.rows; r++)
        all = all && row_on_lattice(&data->x, r, per_step);
    return all;
}

double find_lattice(const AccelData *data, const MatrixScan *scan)
{
    if (scan->smallest < 0 || scan->largest <= 0)
        return 0;
    double tops[] = {round(scan->largest / scan->smallest), scan->largest, LARGEST_INTEGER};
    for (size_t t = 0; t < sizeof tops / sizeof *tops; t++) {
        double per_step = tops[t] / scan->largest;
        if (tops[t] <= LARGEST_INTEGER && on_lattice(data, per_step))
            return per_step;
    }
    return 0;
}
