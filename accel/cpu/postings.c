/* The rare features' share of each measure, by an inverted index of the active rows. The work
 * follows the entries that a vector and a row have in common. */
#include <string.h>

#include "accel/cpu/cpu.h"
#include "accel/specialised.h"

/* One share of the columns. Counting adds up each feature's entries in `first`. Filling then goes
 * from each feature's end, which leaves `first` at its beginning. */
SPECIALISED void visit_share(RowList *list, size_t share, size_t shares, bool fill)
{
    const AccelData *data = list->data;
    const AccelMatrix x = data->x;
    const uint32_t *feature = data->feature.bytes, *rows = list->rows.bytes;
    const size_t common = data->common, word_bytes = data->kernels->word_bytes;
    uint64_t *first = list->postings.first.bytes;
    char *postings = list->postings.entries.bytes;
    size_t from = x.columns * share / shares, to = x.columns * (share + 1) / shares;
    for (uint32_t a = list->count; a-- > 0;) {
        for (RowEntry entry = row_entries_in(&x, rows[a], from, to - from); next_entry(&entry);) {
            size_t place = feature[entry.column];
            if (!fill) {
                first[place]++;
            } else if (place >= common) {
                char *posting = postings + --first[place] * 2 * word_bytes;
                memcpy(posting, &a, sizeof a);
                store_word(posting, 1, word_bytes, entry.value);
            }
        }
    }
}

/* A counting sort. Common features get no postings. */
static bool index_rows(RowList *list, AccelError *error)
{
    const AccelData *data = list->data;
    Budget *budget = &data->device->budget;
    Postings *postings = &list->postings;
    size_t features = data->common + data->rare;
    size_t shares = threads_for(data, (double)list->count * mean_entries(&data->x));
    if (!buffer_zeros(&postings->first, budget, features + 1, sizeof(uint64_t), error))
        return false;
#pragma omp parallel for num_threads(shares)
    for (size_t share = 0; share < shares; share++)
        visit_share(list, share, shares, false);

    uint64_t *first = postings->first.bytes, total = 0;
    memset(first, 0, data->common * sizeof *first);
    for (size_t place = data->common; place <= features; place++)
        first[place] = total += first[place];
    if (!buffer_reserve(&postings->entries, budget, total, 2 * data->kernels->word_bytes, error))
        return false;
#pragma omp parallel for num_threads(shares)
    for (size_t share = 0; share < shares; share++)
        visit_share(list, share, shares, true);
    postings->current = true;
    return true;
}

SPECIALISED void add_postings(const RowList *list, uint32_t vector, void *measures,
                              size_t word_bytes)
{
    const AccelMatrix x = list->data->x;
    const uint32_t *feature = list->data->feature.bytes;
    const uint64_t *first = list->postings.first.bytes;
    const char *postings = list->postings.entries.bytes;
    size_t size = 2 * word_bytes;
    uint64_t start = row_start(&x, vector), stop = row_start(&x, vector + 1);
    for (uint64_t e = start; e < stop; e++)
        __builtin_prefetch(postings + first[feature[stored_column(&x, e, start)]] * size);
    memset(measures, 0, list->count * word_bytes);

    for (uint64_t e = start; e < stop; e++) {
        const uint64_t *range = first + feature[stored_column(&x, e, start)];
        const char *at = postings + range[0] * size;
        const char *end = postings + range[1] * size;
        for (double value = stored_value(&x, e); at < end; at += size) {
            uint32_t a = *(const uint32_t *)at;
            if (word_bytes == sizeof(float))
                ((float *)measures)[a] += (float)value * ((const float *)at)[1];
            else
                ((double *)measures)[a] += value * ((const double *)at)[1];
        }
    }
}

bool postings_rows(RowList *list, const uint32_t *vectors, size_t count, char *const *out,
                   AccelError *error)
{
    const AccelData *data = list->data;
    if (!list->postings.current && !index_rows(list, error))
        return false;
    double cycles = (double)count * (double)list->count * data->value_cost;
#pragma omp parallel for num_threads(threads_for(data, cycles)) schedule(guided)
    for (size_t v = 0; v < count; v++) {
        if (data->kernels->word_bytes == sizeof(float))
            add_postings(list, vectors[v], out[v], sizeof(float));
        else
            add_postings(list, vectors[v], out[v], sizeof(double));
    }
    return tiles_rows(list, vectors, count, out, error);
}
