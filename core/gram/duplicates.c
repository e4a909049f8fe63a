#include "core/gram/duplicates.h"

#include <string.h>

#include "accel/matrix.h"
#include "core/base/memory.h"
#include "core/base/random.h"

enum {
    SHORT_ROW = 8, /* values; hashing so few is quicker than looking up their norm */
    ROWS_AHEAD = 16,
};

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
static uint64_t row_hash(const AccelMatrix *x, size_t row, const ColumnKey *keys)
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

static size_t table_slots(const AccelMatrix *x)
{
    size_t slots = 2;
    while (slots < 2 * x->rows)
        slots *= 2;
    return slots;
}

/* A row whose norm no other has is no copy, which spares reading most real-valued rows. `table`
 * holds zeros, before and after. */
static void mark_shared_norms(const AccelMatrix *x, const double *norm, uint32_t *table,
                              bool *shared)
{
    size_t slots = table_slots(x);
    for (size_t r = 0; r < x->rows; r++) {
        size_t at = random_mix(magnitude_bits(norm[r])) & (slots - 1);
        while (table[at] && norm[table[at] - 1] != norm[r])
            at = (at + 1) & (slots - 1);
        if (table[at])
            shared[r] = shared[table[at] - 1] = true;
        else
            table[at] = r + 1;
    }
    memset(table, 0, slots * sizeof *table);
}

/* Gives each marked row the first that has its hash. `table` holds zeros. */
static void match_hashes(const AccelMatrix *x, const uint64_t *hash, const bool *marked,
                         uint32_t *table, uint32_t *first)
{
    size_t mask = table_slots(x) - 1;
    for (size_t r = 0; r < x->rows; r++) {
        __builtin_prefetch(&table[hash[smaller(r + ROWS_AHEAD, x->rows - 1)] & mask]);
        first[r] = r;
        if (!marked[r])
            continue;
        size_t at = hash[r] & mask;
        while (table[at] && hash[table[at] - 1] != hash[r])
            at = (at + 1) & mask;
        table[at] = table[at] ? table[at] : r + 1;
        first[r] = table[at] - 1;
    }
}

uint32_t *find_first_copies(const AccelMatrix *x, const double *norm, unsigned threads,
                            Fault *fault)
{
    size_t slots = table_slots(x), width = matrix_is_dense(x) ? dense_width(x) : 0;
    AUTO_FREE bool *shared = TRY_ZEROS(bool, x->rows, fault);
    AUTO_FREE uint64_t *hash = TRY_ARRAY(uint64_t, x->rows, fault);
    AUTO_FREE uint32_t *table = TRY_ZEROS(uint32_t, slots, fault); /* a row plus 1 */
    AUTO_FREE ColumnKey *keys = TRY_ARRAY(ColumnKey, width, fault);
    uint32_t *first_copy =
        shared && hash && table && keys ? TRY_ZEROS(uint32_t, x->rows, fault) : NULL;
    if (!first_copy)
        return NULL;

    if (matrix_length(x) > SHORT_ROW * x->rows)
        mark_shared_norms(x, norm, table, shared);
    else
        memset(shared, true, x->rows);
    for (size_t i = 0; i < width; i++)
        keys[i] = key_of(i);
#pragma omp parallel for num_threads(threads)
    for (size_t r = 0; r < x->rows; r++)
        hash[r] = shared[r] ? row_hash(x, r, keys) : 0;

    /* A row that shares only its hash stands for itself, which costs no more than time. */
    match_hashes(x, hash, shared, table, first_copy);
#pragma omp parallel for num_threads(threads)
    for (size_t r = 0; r < x->rows; r++)
        if (first_copy[r] != r && !rows_equal(x, first_copy[r], r))
            first_copy[r] = r;
    return first_copy;
}
