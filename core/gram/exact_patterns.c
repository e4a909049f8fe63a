#include "core/gram/exact_patterns.h"

#include "accel/sizes.h"
#include "core/gram/exact.h"
#include "core/gram/transpose.h"

enum {
    /* So that the rows' products with the patterns stay in the second cache. */
    GROUP_PATTERNS = 512,
    MOST_PATTERNS = 4096,
    /* Longer vectors are no table's. */
    MOST_LENGTH = 64,
    /* What these cost, where a dense number costs 1. */
    GROUP_COST = 2,
    ENTRY_COST = 2,
};

size_t patterns_most(const AccelMatrix *x, size_t entries)
{
    bool suits = entries <= MOST_LENGTH * x->rows && !exact_is_dense(entries, x->rows, x->columns);
    return suits ? smaller(x->rows / 2, MOST_PATTERNS) : 0;
}

size_t patterns_memory(const AccelMatrix *x, size_t entries)
{
    size_t most = patterns_most(x, entries);
    return most ? most * sizeof(Pattern) + ENTRY_COST * entries * sizeof(double) : 0;
}

/* A column without entries counts as one. */
static bool is_flag(const Transposed *x, size_t column)
{
    for (uint64_t at = x->start[column]; at < x->start[column + 1]; at++)
        if (x->value[at] != x->value[x->start[column]])
            return false;
    return true;
}

static void take_numbers(PatternTable *table, const Transposed *x)
{
    for (size_t c = 0, n = 0; c < x->columns; c++) {
        if (is_flag(x, c))
            continue;
        for (uint64_t at = x->start[c]; at < x->start[c + 1]; at++)
            table->numbers[x->row[at] * table->width + n] = x->value[at];
        table->patterns[1 + n++] = (Pattern){0, c, 1};
    }
    table->count = 1 + table->width;
}

/* Extends the last group's pattern of each vector that has the flag. `extended` is by pattern, and
 * holds what each last became. */
static bool add_flag(PatternTable *table, const Transposed *x, size_t column, uint32_t *extended,
                     size_t most)
{
    uint32_t *found = table->found + (table->groups - 1) * table->vectors;
    size_t first_new = table->count;
    for (uint64_t at = x->start[column]; at < x->start[column + 1]; at++) {
        uint32_t *own = &found[x->row[at]];
        if (extended[*own] < first_new) {
            if (table->count == most)
                return false;
            extended[*own] = table->count;
            table->patterns[table->count++] = (Pattern){*own, column, x->value[at]};
        }
        *own = extended[*own];
    }
    return true;
}

static bool group_flags(PatternTable *table, const Transposed *x, size_t most, size_t most_groups)
{
    AUTO_FREE uint32_t *extended = NEW_ARRAY(uint32_t, most);
    if (!extended)
        return false;
    for (size_t c = 0, group_end = 0; c < x->columns; c++) {
        if (!column_entries(x, c) || !is_flag(x, c))
            continue;
        if (table->count >= group_end) {
            table->groups++;
            group_end = table->count + smaller(GROUP_PATTERNS, most / 8);
        }
        if (table->groups > most_groups || !add_flag(table, x, c, extended, most))
            return false;
    }
    return table->groups > 0;
}

static bool fill(PatternTable *table, const Transposed *x, size_t most)
{
    for (size_t c = 0; c < x->columns; c++)
        table->width += !is_flag(x, c);
    size_t sparse_cost = ENTRY_COST * x->start[x->columns] / x->rows;
    if (table->width >= smaller(sparse_cost, most))
        return false;
    size_t most_groups = (sparse_cost - table->width - 1) / GROUP_COST;
    table->vectors = x->rows;
    table->numbers = NEW_ARRAY(double, x->rows * table->width);
    table->found = NEW_ARRAY(uint32_t, x->rows * most_groups);
    table->patterns = NEW_ARRAY(Pattern, most);
    if (!table->numbers || !table->found || !table->patterns)
        return false;
    take_numbers(table, x);
    return group_flags(table, x, most, most_groups);
}

void patterns_find(PatternTable *table, const AccelMatrix *x, size_t entries)
{
    size_t most = patterns_most(x, entries);
    Transposed by_column = {0};
    if (!most || !transposed_init(&by_column, x, NULL, 1, &(Fault){0}) ||
        !fill(table, &by_column, most))
        patterns_clear(table);
    transposed_clear(&by_column);
}

void patterns_clear(PatternTable *table)
{
    free(table->numbers);
    free(table->found);
    free(table->patterns);
    *table = (PatternTable){0};
}
