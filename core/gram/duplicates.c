#include "core/gram/gram_private.h"

#include <string.h>

#include "core/base/memory.h"
#include "core/base/random.h"

static uint32_t row_hash(const AccelMatrix *x, size_t row)
{
    uint64_t hash = 0;
    for (RowEntry entry = row_entries(x, row); next_entry(&entry);) {
        uint64_t bits;
        memcpy(&bits, &entry.value, sizeof bits);
        hash += random_mix(bits + entry.column * 0x9e3779b97f4a7c15);
    }
    return hash;
}

static bool rows_equal(const AccelMatrix *x, size_t a, size_t b)
{
    RowEntry p = row_entries(x, a), q = row_entries(x, b);
    while (next_entry(&p))
        if (!next_entry(&q) || p.column != q.column || p.value != q.value)
            return false;
    return !next_entry(&q);
}

uint32_t *find_first_copies(const AccelMatrix *x, unsigned threads, Fault *fault)
{
    size_t slots = 2;
    while (slots < 2 * x->rows)
        slots *= 2;
    AUTO_FREE uint32_t *hash = TRY_ZEROS(uint32_t, x->rows, fault);
    AUTO_FREE uint32_t *table = TRY_ZEROS(uint32_t, slots, fault); /* a row plus 1 */
    uint32_t *first_copy = hash && table ? TRY_ZEROS(uint32_t, x->rows, fault) : NULL;
    if (!first_copy)
        return NULL;

#pragma omp parallel for num_threads(threads)
    for (size_t r = 0; r < x->rows; r++)
        hash[r] = row_hash(x, r);

    for (size_t r = 0; r < x->rows; r++) {
        size_t at = hash[r] & (slots - 1);
        while (table[at] && (hash[table[at] - 1] != hash[r] || !rows_equal(x, table[at] - 1, r)))
            at = (at + 1) & (slots - 1);
        if (!table[at])
            table[at] = r + 1;
        first_copy[r] = table[at] - 1;
    }
    return first_copy;
}
