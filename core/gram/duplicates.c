#include "core/gram/gram_private.h"

#include <string.h>

#include "core/base/memory.h"
#include "core/base/random.h"

/* A random multiplier for each half of a column's values. */
typedef struct {
    uint32_t low, high;
} ColumnKey;

/* Zero hashes to nothing, so a dense row needs no test. */
static inline uint64_t entry_hash(double value, ColumnKey key)
{
    uint64_t bits;
    value += 0.0; /* which turns -0 into 0 */
    memcpy(&bits, &value, sizeof bits);
    return (bits & UINT32_MAX) * key.low + (bits >> 32) * key.high;
}

static inline ColumnKey key_of(size_t column)
{
    uint64_t bits = random_mix(column + 1);
    return (ColumnKey){bits, bits >> 32};
}

/* `keys` serves dense rows. */
static uint32_t row_hash(const AccelMatrix *x, size_t row, const ColumnKey *keys)
{
    uint64_t hash = 0, first = row_start(x, row);
    if (matrix_is_dense(x))
        for (size_t i = 0; i < dense_width(x); i++)
            hash += entry_hash(stored_value(x, first + i), keys[i]);
    else
        for (RowEntry entry = row_entries(x, row); next_entry(&entry);)
            hash += entry_hash(entry.value, key_of(entry.column));
    return random_mix(hash);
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
    size_t width = matrix_is_dense(x) ? dense_width(x) : 0;
    AUTO_FREE ColumnKey *keys = TRY_ARRAY(ColumnKey, width, fault);
    uint32_t *first_copy = hash && table && keys ? TRY_ZEROS(uint32_t, x->rows, fault) : NULL;
    if (!first_copy)
        return NULL;

    for (size_t i = 0; i < width; i++)
        keys[i] = key_of(i);
#pragma omp parallel for num_threads(threads)
    for (size_t r = 0; r < x->rows; r++)
        hash[r] = row_hash(x, r, keys);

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
