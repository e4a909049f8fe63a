/* The rare features' share of each measure, by an inverted index of the active rows. The work
 * follows the entries that a vector and a row have in common. */
#include <string.h>

#include "accel/cpu/cpu.h"
#include "accel/simd/specialised.h"

/* Fills each feature's postings from their end, so that `first` ends up at their beginning. */
SPECIALISED void fill_postings(AccelProblem *problem, size_t word_bytes)
{
    const AccelData *data = problem->data;
    const AccelMatrix x = data->x;
    const uint32_t *feature = data->feature.bytes, *rows = problem->active_rows.bytes;
    uint64_t *first = problem->postings.first.bytes;
    char *postings = problem->postings.entries.bytes;
    for (uint32_t a = problem->active; a-- > 0;) {
        for (uint64_t e = x.start[rows[a]], end = x.start[rows[a] + 1]; e < end; e++) {
            size_t place = feature[x.column[e]];
            if (place < data->common)
                continue;
            char *posting = postings + --first[place] * 2 * word_bytes;
            memcpy(posting, &a, sizeof a);
            store_word(posting, 1, word_bytes, x.value[e]);
        }
    }
}

/* A counting sort. Common features get no postings. */
static bool index_rows(AccelProblem *problem, AccelError *error)
{
    const AccelData *data = problem->data;
    const AccelMatrix x = data->x;
    const uint32_t *feature = data->feature.bytes, *rows = problem->active_rows.bytes;
    size_t features = data->common + data->rare, word_bytes = data->kernels->word_bytes;
    Postings *postings = &problem->postings;
    if (!buffer_zeros(&postings->first, &data->device->budget, features + 1, sizeof(uint64_t),
                      error))
        return false;

    uint64_t *first = postings->first.bytes, total = 0;
    for (size_t a = 0; a < problem->active; a++)
        for (uint64_t e = x.start[rows[a]], end = x.start[rows[a] + 1]; e < end; e++)
            first[feature[x.column[e]]]++;
    for (size_t place = 0; place <= features; place++)
        first[place] = total += place < data->common ? 0 : first[place];
    if (!buffer_reserve(&postings->entries, &data->device->budget, total, 2 * word_bytes, error))
        return false;

    if (word_bytes == sizeof(float))
        fill_postings(problem, sizeof(float));
    else
        fill_postings(problem, sizeof(double));
    postings->current = true;
    return true;
}

SPECIALISED void add_postings(const AccelProblem *problem, uint32_t vector, void *measures,
                              size_t word_bytes)
{
    const AccelMatrix x = problem->data->x;
    const uint32_t *feature = problem->data->feature.bytes;
    const uint64_t *first = problem->postings.first.bytes;
    const char *postings = problem->postings.entries.bytes;
    size_t size = 2 * word_bytes;
    for (uint64_t e = x.start[vector]; e < x.start[vector + 1]; e++)
        __builtin_prefetch(postings + first[feature[x.column[e]]] * size);
    memset(measures, 0, problem->active * word_bytes);

    for (uint64_t e = x.start[vector]; e < x.start[vector + 1]; e++) {
        const uint64_t *range = first + feature[x.column[e]];
        const char *at = postings + range[0] * size;
        const char *end = postings + range[1] * size;
        for (double value = x.value[e]; at < end; at += size) {
            uint32_t a = *(const uint32_t *)at;
            if (word_bytes == sizeof(float))
                ((float *)measures)[a] += (float)value * ((const float *)at)[1];
            else
                ((double *)measures)[a] += value * ((const double *)at)[1];
        }
    }
}

bool postings_rows(AccelProblem *problem, const uint32_t *vectors, size_t count, char *const *out,
                   AccelError *error)
{
    const AccelData *data = problem->data;
    if (!problem->postings.current && !index_rows(problem, error))
        return false;
    double cycles = (double)count * (double)problem->active * data->value_cost;
#pragma omp parallel for num_threads(threads_for(data, cycles)) schedule(guided)
    for (size_t v = 0; v < count; v++) {
        if (data->kernels->word_bytes == sizeof(float))
            add_postings(problem, vectors[v], out[v], sizeof(float));
        else
            add_postings(problem, vectors[v], out[v], sizeof(double));
    }
    return tiles_rows(problem, vectors, count, out, error);
}
