#include "core/gram/columns.h"

#include "core/base/compare.h"
#include "core/base/memory.h"
#include "core/base/random.h"

enum {
    COLUMN,
    NUMBER
};

static uint32_t *find_slot(const ColumnMap *map, uint32_t column)
{
    size_t at = random_mix(column) & map->mask;
    while (map->table[at][NUMBER] && map->table[at][COLUMN] != column)
        at = (at + 1) & map->mask;
    return map->table[at];
}

bool columns_scattered(const AccelMatrix *x)
{
    size_t nonzeros = 0;
    for (size_t r = 0; r < x->rows && nonzeros < x->columns; r++)
        nonzeros += row_nonzeros(x, r);
    return nonzeros < x->columns;
}

bool columns_renumber(ColumnMap *map, AccelMatrix *x, Fault *fault)
{
    size_t entries = matrix_nonzeros(x), slots = 2;
    while (slots < 2 * entries && slots < 2 * x->columns)
        slots *= 2;
    *map = (ColumnMap){NEW_ARRAY(uint64_t, x->rows + 1), NEW_ARRAY(uint32_t, entries),
                       NEW_ARRAY(double, entries), calloc(slots, sizeof *map->table), slots - 1};
    if (!map->start || !map->column || !map->value || !map->table)
        return fault_no_memory(fault);

    uint32_t *distinct = map->column; /* borrowed until the numbers are known */
    size_t count = 0;
    for (size_t r = 0; r < x->rows; r++) {
        for (RowEntry entry = row_entries(x, r); next_entry(&entry);) {
            uint32_t *slot = find_slot(map, entry.column);
            if (!slot[NUMBER]) {
                distinct[count++] = slot[COLUMN] = entry.column;
                slot[NUMBER] = 1;
            }
        }
    }
    qsort(distinct, count, sizeof *distinct, compare_uint32s);
    for (size_t c = 0; c < count; c++)
        find_slot(map, distinct[c])[NUMBER] = c + 1;

    for (size_t r = 0, at = 0; r < x->rows; map->start[++r] = at) {
        for (RowEntry entry = row_entries(x, r); next_entry(&entry); at++) {
            map->column[at] = columns_lookup(map, entry.column);
            map->value[at] = entry.value;
        }
    }
    *x = (AccelMatrix){x->rows, count ? count : 1, map->start, map->column, .value = map->value};
    return true;
}

size_t columns_lookup(const ColumnMap *map, uint32_t column)
{
    return map->table ? (size_t)find_slot(map, column)[NUMBER] - 1 : column;
}

void columns_clear(ColumnMap *map)
{
    free(map->start);
    free(map->column);
    free(map->value);
    free(map->table);
    *map = (ColumnMap){0};
}
