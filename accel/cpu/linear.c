#include "accel/cpu/cpu.h"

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
#pragma omp parallel for num_threads(                                                              \
    threads_for(data, (double)problem->active.count *mean_entries(&x)))
    for (size_t a = 0; a < problem->active.count; a++)
        f[a] += row_dot(&x, rows[a], w);

    for (size_t v = 0; v < count; v++)
        for (RowEntry entry = row_entries(&x, vectors[v]); next_entry(&entry);)
            w[entry.column] = 0;
    return true;
}
