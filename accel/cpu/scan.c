#include "accel/cpu/scan.h"

#include <math.h>

/* Text files often hold k/255 to six digits. Rounding such values to their lattice moves kernel
 * values about as far as float32 sums would. */
static const double LATTICE_SLACK = 5.1e-6;

static unsigned threads_for_pass(const AccelData *data)
{
    return threads_for(data, mean_entries(&data->x) * (double)data->x.rows);
}

MatrixScan scan_matrix(const AccelData *data)
{
    const AccelMatrix x = data->x;
    uint32_t *used = data->feature.bytes;
    double smallest = INFINITY, largest = -INFINITY, largest_norm = 0;
    size_t longest_row = 0;
#pragma omp parallel for num_threads(threads_for_pass(data)) reduction(min                         \
                                                                       : smallest)                 \
    reduction(max                                                                                  \
              : largest, largest_norm, longest_row)
    for (size_t r = 0; r < x.rows; r++) {
        double norm = 0;
#pragma omp simd reduction(min : smallest) reduction(max : largest) reduction(+ : norm)
        for (uint64_t e = x.start[r]; e < x.start[r + 1]; e++) {
            double value = x.value[e], nonzero = value != 0 ? value : INFINITY;
            smallest = nonzero < smallest ? nonzero : smallest;
            largest = value > largest ? value : largest;
            norm += value * value;
        }
        for (uint64_t e = x.start[r], end = x.start[r + 1]; e < end; e++)
            if (!__atomic_load_n(&used[x.column[e]], __ATOMIC_RELAXED))
                __atomic_store_n(&used[x.column[e]], 1, __ATOMIC_RELAXED);
        largest_norm = fmax(largest_norm, norm);
        if (x.start[r + 1] - x.start[r] > longest_row)
            longest_row = x.start[r + 1] - x.start[r];
    }
    return (MatrixScan){smallest, largest, largest_norm, longest_row};
}

static bool row_on_lattice(const AccelMatrix *x, size_t row, double per_step)
{
    double excess = 0;
#pragma omp simd reduction(max : excess)
    for (uint64_t e = x->start[row]; e < x->start[row + 1]; e++) {
        double steps = x->value[e] * per_step;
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
