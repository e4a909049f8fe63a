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
        for (uint64_t e = x.start[vectors[v]]; e < x.start[vectors[v] + 1]; e++)
            w[x.column[e]] += coef[v] * x.value[e];

    const uint32_t *rows = problem->active_rows.bytes;
#pragma omp parallel for num_threads(threads_for(data, (double)problem->active *mean_entries(&x)))
    for (size_t a = 0; a < problem->active; a++) {
        double sum = 0;
#pragma omp simd reduction(+ : sum)
        for (uint64_t e = x.start[rows[a]]; e < x.start[rows[a] + 1]; e++)
            sum += w[x.column[e]] * x.value[e];
        f[a] += sum;
    }

    for (size_t v = 0; v < count; v++)
        for (uint64_t e = x.start[vectors[v]]; e < x.start[vectors[v] + 1]; e++)
            w[x.column[e]] = 0;
    return true;
}
