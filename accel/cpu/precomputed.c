/* Kernel values that the matrix already holds. */
#include "accel/cpu/cpu.h"
#include "accel/matrix.h"

enum { BLOCK_ROWS = 256 };

/* The vectors' entries for one block of active rows. */
static void sweep_block(AccelProblem *problem, size_t first, const uint32_t *vectors, size_t count,
                        const double *coef, void *out, size_t stride)
{
    const AccelData *data = problem->data;
    const uint32_t *rows = (uint32_t *)problem->active_rows.bytes + first;
    double *f = (double *)problem->active_f.bytes + first;
    size_t block = smaller(BLOCK_ROWS, problem->active - first);
    uint64_t serial[BLOCK_ROWS];
    for (size_t a = 0; a < block; a++)
        serial[a] = (uint64_t)row_value(&data->x, rows[a], 0);

    for (size_t v = 0; v < count; v++) {
        for (size_t a = 0; a < block; a++) {
            double value = row_value(&data->x, vectors[v], serial[a]);
            if (coef)
                f[a] += coef[v] * value;
            else
                store_word(out, v * stride + first + a, data->kernels->word_bytes, value);
        }
    }
}

static bool sweep(AccelProblem *problem, const uint32_t *vectors, size_t count, const double *coef,
                  void *out, size_t stride)
{
    double cycles = (double)count * (double)problem->active * problem->data->row_cost;
#pragma omp parallel for num_threads(threads_for(problem->data, cycles))
    for (size_t first = 0; first < problem->active; first += BLOCK_ROWS)
        sweep_block(problem, first, vectors, count, coef, out, stride);
    return true;
}

bool precomputed_rows(AccelProblem *problem, const uint32_t *vectors, size_t count, void *out,
                      size_t stride, AccelError *error)
{
    (void)error;
    return sweep(problem, vectors, count, NULL, out, stride);
}

bool precomputed_apply(AccelProblem *problem, const uint32_t *vectors, const double *coef,
                       size_t count, AccelError *error)
{
    (void)error;
    return sweep(problem, vectors, count, coef, NULL, 0);
}
