#include "accel/cpu/cpu.h"

/* Under this share of non-zeros, one running sum is quicker than row_dot()'s several. */
static const double SPARSE_SHARE = 0.25;

static double dot_in_order(const AccelMatrix *x, size_t row, const double *w)
{
    double sum = 0;
    uint64_t first = row_start(x, row), end = row_start(x, row + 1);
    for (uint64_t at = first; at < end; at++)
        sum += stored_value(x, at) * w[stored_column(x, at, first)];
    return sum;
}

bool linear_apply(AccelProblem *problem, const uint32_t *vectors, const double *coef, size_t count,
                  AccelError *error)
{
    const AccelData *data = problem->data;
    const AccelMatrix x = data->x;
    if (!problem->weights.bytes &&
        !buffer_zeros(&problem->weights, &data->device->budget, x.columns, sizeof(double), error))
        return false;

    double *w = problem->weights.bytes, *f = problem->active_f.bytes;
    for (size_t v = 0; v < count; v++)
        row_add(&x, vectors[v], coef[v], w);

    const uint32_t *rows = problem->active.rows.bytes;
    bool sparse = data->row_nonzeros < SPARSE_SHARE * (double)x.columns;
#pragma omp parallel for num_threads(                                                              \
    threads_for(data, (double)problem->active.count *mean_entries(&x)))
    for (size_t a = 0; a < problem->active.count; a++)
        f[a] += sparse ? dot_in_order(&x, rows[a], w) : row_dot(&x, rows[a], w);

    for (size_t v = 0; v < count; v++)
        for (RowEntry entry = row_entries(&x, vectors[v]); next_entry(&entry);)
            w[entry.column] = 0;
    return true;
}
