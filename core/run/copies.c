#include "core/run/copies.h"

#include "core/base/compare.h"
#include "core/base/memory.h"
#include "core/base/random.h"
#include "core/data/row_keys.h"

/* With more, there are always enough combinations of their values. */
#define MOST_COLUMNS_COUNTED 64
/* A row that is over this share of all rows, and over so many, is a common case. */
#define COMMON_SHARE 0.1
#define COMMON_ROWS 20

uint32_t *first_with_key(const uint64_t *keys, size_t rows, Fault *fault)
{
    size_t slots = (size_t)2 << g_bit_storage(rows);
    g_autofree uint32_t *table = TRY_ZEROS(uint32_t, slots, fault); /* a row plus 1 */
    uint32_t *first = table ? TRY_ARRAY(uint32_t, rows, fault) : NULL;
    for (size_t row = 0; first && row < rows; row++) {
        size_t at = random_mix(keys[row]) % slots;
        while (table[at] && keys[table[at] - 1] != keys[row])
            at = (at + 1) % slots;
        if (!table[at])
            table[at] = row + 1;
        first[row] = table[at] - 1;
    }
    return first;
}

/* `cells` has room for the set's rows. */
static size_t count_values(const AccelMatrix *x, const RowSet *set, size_t column, double *cells)
{
    for (size_t i = 0; i < set->count; i++) {
        double cell = row_value(x, set->rows[i], column);
        cells[i] = isnan(cell) ? INFINITY : cell;
    }
    qsort(cells, set->count, sizeof *cells, compare_doubles);
    size_t values = 1;
    for (size_t i = 1; i < set->count; i++)
        values += cells[i] != cells[i - 1];
    return values;
}

bool rows_must_repeat(const Dataset *dataset, const RowSet *set, bool *must, Fault *fault)
{
    const AccelMatrix *x = &dataset->x;
    *must = false;
    if (x->columns > MOST_COLUMNS_COUNTED)
        return true;
    g_autofree double *cells = TRY_ARRAY(double, set->count, fault);
    if (!cells)
        return false;
    uint64_t combinations = 1;
    for (size_t column = 0; column < x->columns && combinations < set->count; column++)
        combinations *= count_values(x, set, column, cells);
    *must = combinations < set->count;
    return true;
}

/* Lets each row of a common case stand alone, and returns whether any copies are left. Each class
 * keeps one row to learn from, so there must be more different rows than classes. */
static bool release_common_cases(uint32_t *first_copy, const RowSet *set, uint32_t *occurrences)
{
    size_t different = 0;
    for (size_t i = 0; i < set->count; i++)
        different += !occurrences[first_copy[set->rows[i]]]++;
    double most = fmax(COMMON_SHARE * (double)set->count, COMMON_ROWS);
    bool any_left = false;
    for (size_t i = 0; i < set->count; i++) {
        uint32_t row = set->rows[i], count = occurrences[first_copy[row]];
        if (count > most)
            first_copy[row] = row;
        else
            any_left |= count > 1;
    }
    return any_left && different > set->classes;
}

bool find_copies(uint32_t **first_copy, const Dataset *dataset, const RowSet *set, Fault *fault)
{
    const AccelMatrix *x = &dataset->x;
    g_autofree uint64_t *keys = dataset_row_keys(dataset, fault);
    g_autofree uint32_t *first = keys ? first_with_key(keys, x->rows, fault) : NULL;
    g_autofree uint32_t *occurrences = TRY_ZEROS(uint32_t, x->rows, fault);
    if (!first || !occurrences)
        return false;
    if (!release_common_cases(first, set, occurrences))
        return true;
    bool natural;
    if (!rows_must_repeat(dataset, set, &natural, fault))
        return false;
    *first_copy = natural ? NULL : g_steal_pointer(&first);
    return true;
}
