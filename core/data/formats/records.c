#include "core/data/formats/records.h"

#include "core/data/diagnostic.h"
#include "core/data/table.h"
#include "core/data/table/cell_grid.h"
#include "core/data/table/dictionary.h"
#include "core/data/table/read.h"

/* Rows that each bring keys of their own would otherwise grow with the square of the upload. */
#define CELLS_PER_VALUE 64
#define FREE_CELLS (1 << 22)

typedef struct {
    size_t start; /* in `values` */
    size_t size;
    bool given;
} Slot;

struct Records {
    Builder *builder;
    CellGridWriter grid;
    json_t *keys;
    Dictionary *by_key;
    GString *key;
    GString *values; /* of the row in progress */
    GArray *slots;   /* a Slot for each key */
    size_t column;
    uint64_t rows;
    uint64_t given;
};

Records *records_new(Builder *builder)
{
    Records *records = g_new(Records, 1);
    *records = (Records){.builder = builder,
                         .grid = cell_grid_writer(builder_cells(builder)),
                         .keys = json_array(),
                         .by_key = dictionary_new(false),
                         .key = g_string_new(NULL),
                         .values = g_string_new(NULL),
                         .slots = g_array_new(false, true, sizeof(Slot))};
    return records;
}

void records_free(Records *records)
{
    cell_grid_writer_clear(&records->grid);
    dictionary_free(records->by_key);
    json_decref(records->keys);
    g_string_free(records->key, true);
    g_string_free(records->values, true);
    g_array_unref(records->slots);
    g_free(records);
}

const char *records_last_key(const Records *records)
{
    return records->key->str;
}

size_t records_row_memory(const Records *records)
{
    return (RECORD_COPIES + 1) * records->values->len;
}

static bool add_column(Records *records, Fault *fault)
{
    records->column = json_array_size(records->keys);
    if (records->column == TABLE_MAX_COLUMNS)
        return fault_set(fault, ERR_TOO_MANY_COLUMNS, "the records are past the limit of %d keys",
                         TABLE_MAX_COLUMNS);
    json_t *key = json_string(records->key->str);
    json_array_append_new(records->keys, key);
    dictionary_add(records->by_key, json_string_value(key), SIZE_MAX);
    g_array_set_size(records->slots, records->column + 1);
    return true;
}

bool records_key(Records *records, const char *begin, const char *end, Fault *fault)
{
    g_string_truncate(records->key, 0);
    if (end - begin > LABEL_MAX_BYTES || !g_utf8_validate_len(begin, end - begin, NULL))
        return fault_set(fault, ERR_UNKNOWN_KEY, "the key %s is not text of up to %d bytes",
                         quote(begin, end).text, LABEL_MAX_BYTES);
    g_string_append_len(records->key, begin, end - begin);
    g_strstrip(records->key->str);
    records->column = dictionary_find(records->by_key, records->key->str);
    if (records->column == DICTIONARY_ABSENT)
        return add_column(records, fault);
    return !g_array_index(records->slots, Slot, records->column).given ||
           fault_set(fault, ERR_DUPLICATE_KEY, "the key appears twice");
}

bool records_value(Records *records, const char *begin, const char *end, Fault *fault)
{
    g_array_index(records->slots, Slot, records->column) =
        (Slot){records->values->len, end - begin, true};
    g_string_append_len(records->values, begin, end - begin);
    records->given++;
    return records->values->len <= RECORD_MAX_BYTES ||
           fault_set(fault, ERR_ROW_TOO_LONG, "the record is past the limit of %d MiB",
                     RECORD_MAX_BYTES >> 20);
}

bool records_end_row(Records *records, uint64_t place, Fault *fault)
{
    if (++records->rows * records->slots->len > FREE_CELLS + CELLS_PER_VALUE * records->given) {
        fault_set(fault, ERR_TOO_SPARSE,
                  "the records are past the limit of %d empty cells for each value",
                  CELLS_PER_VALUE);
        return fault_advise(fault, "Number the features, as in {\"1\": 0.5, \"7\": 2}.");
    }
    for (size_t c = 0; c < records->slots->len; c++) {
        Slot *slot = &g_array_index(records->slots, Slot, c);
        const char *value = records->values->str + slot->start;
        if (!cell_grid_add_cell(&records->grid, value, value + slot->size, fault))
            return false;
        *slot = (Slot){0};
    }
    g_string_truncate(records->values, 0);
    return cell_grid_end_record(&records->grid, place, fault);
}

bool records_finish(Records *records, Fault *fault)
{
    return table_finish(records->builder, '\0', records->keys, fault);
}
