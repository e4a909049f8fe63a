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

bool columns_renumber(ColumnMap *map, AccelMatrix *x, Fault *fault)
{
    uint64_t first = x->start[0], entries = x->start[x->rows] - first;
    size_t slots = 2;
    while (slots < 2 * entries && slots < 2 * x->columns)
        slots *= 2;
    *map = (ColumnMap){NEW_ARRAY(uint32_t, entries), NEW_ARRAY(uint64_t, x->rows + 1),
                       calloc(slots, sizeof *map->table), slots - 1};
    if (!map->renumbered || !map->start || !map->table)
        return fault_no_memory(fault);

    uint32_t *distinct = map->renumbered; /* borrowed until the numbers are known */
    size_t count = 0;
    for (uint64_t e = 0; e < entries; e++) {
        uint32_t *slot = find_slot(map, x->column[first + e]);
        if (!slot[NUMBER]) {
            distinct[count++] = slot[COLUMN] = x->column[first + e];
            slot[NUMBER] = 1;
        }
    }
    qsort(distinct, count, sizeof *distinct, compare_uint32s);
    for (size_t c = 0; c < count; c++)
        find_slot(map, distinct[c])[NUMBER] = c + 1;

    for (uint64_t e = 0; e < entries; e++)
        map->renumbered[e] = columns_lookup(map, x->column[first + e]);
    for (size_t r = 0; r <= x->rows; r++)
        map->start[r] = x->start[r] - first;
    const double *value = entries ? x->value + first : x->value;
    *x = (AccelMatrix){x->rows, count ? count : 1, map->start, map->renumbered, .value = value};
    return true;
}

size_t columns_lookup(const ColumnMap *map, uint32_t column)
{
    return map->table ? (size_t)find_slot(map, column)[NUMBER] - 1 : column;
}

void columns_clear(ColumnMap *map)
{
    free(map->renumbered);
    free(map->start);
    free(map->table);
    *map = (ColumnMap){0};
}
