/* Kernel values that the matrix already holds. */
#include "accel/cpu/cpu.h"

enum {
    BLOCK_ROWS = 256
};

bool precomputed_rows(RowList *list, const uint32_t *vectors, size_t count, char *const *out,
                      AccelError *error)
{
    (void)error;
    const AccelData *data = list->data;
    const uint32_t *rows = list->rows.bytes;
    double cycles = (double)count * (double)list->count * data->value_cost;
#pragma omp parallel for num_threads(threads_for(data, cycles))
    for (size_t first = 0; first < list->count; first += BLOCK_ROWS) {
        size_t block = smaller(BLOCK_ROWS, list->count - first);
        uint64_t serial[BLOCK_ROWS];
        for (size_t a = 0; a < block; a++)
            serial[a] = (uint64_t)row_value(&data->x, rows[first + a], 0);
        for (size_t v = 0; v < count; v++)
            for (size_t a = 0; a < block; a++)
                store_word(out[v], first + a, data->kernels->word_bytes,
                           row_value(&data->x, vectors[v], serial[a]));
    }
    return true;
}
