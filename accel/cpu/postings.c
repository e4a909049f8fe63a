/* The rare features' share of each measure, by an inverted index of the active rows. The work
 * follows the entries that a vector and a row have in common. */
#include <string.h>

#include "accel/cpu/cpu.h"
#include "accel/simd/specialised.h"

/* A posting is two words: an active row's number, and its value. */
SPECIALISED void fill_postings(AccelProblem *problem, size_t word_bytes)
{
    const AccelData *data = problem->data;
    const AccelMatrix x = data->x;
    const uint32_t *feature = data->feature.bytes, *rows = problem->active_rows.bytes;
    uint64_t *next = (uint64_t *)problem->postings.first.bytes + 1;
    char *postings = problem->postings.entries.bytes;
    for (uint32_t a = 0; a < problem->active; a++) {
        for (uint64_t e = x.start[rows[a]], end = x.start[rows[a] + 1]; e < end; e++) {
            size_t place = feature[x.column[e]];
            char *posting = postings + next[place] * 2 * word_bytes;
            next[place] += place >= data->common;
            memcpy(posting, &a, sizeof a);
            store_word(posting, 1, word_bytes, x.value[e]);
        }
    }
}

/* A counting sort. The common features' entries all land on posting 0, which nothing reads: that
 * is quicker than telling them apart. */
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

    uint64_t *next = (uint64_t *)postings->first.bytes + 1, total = 1;
    for (size_t a = 0; a < problem->active; a++)
        for (uint64_t e = x.start[rows[a]], end = x.start[rows[a] + 1]; e < end; e++)
            next[feature[x.column[e]]]++;
    memset(next, 0, data->common * sizeof *next);
    for (size_t place = data->common; place < features; place++) {
        uint64_t count = next[place];
        next[place] = total;
        total += count;
    }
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
        const char *at = postings + (range[0] ? range[0] : 1) * size;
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
