#include "library/table.h"

#include <string.h>

#include "core/data/formats/records.h"
#include "library/call.h"

/* The reader skips an empty row, so each gets a cell in this column. */
#define FILLER "svmpool row"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Records, records_free)

static bool add_cell(Records *records, const char *name, const char *cell, Fault *fault)
{
    const char *end;
    cell = cell ? cell : "";
    return check_given(name, "a column's name", fault) &&
           (g_utf8_validate(cell, -1, &end) ||
            fault_set(fault, ERR_NOT_TEXT, "a cell is not UTF-8")) &&
           records_key(records, name, name + strlen(name), fault) &&
           records_value(records, cell, end, fault);
}

static bool add_rows(Builder *builder, const SvmpoolTable *table, Fault *fault)
{
    g_autoptr(Records) records = records_new(builder);
    const char *const *cell = table->cells;
    for (size_t row = 0; row < table->rows; row++) {
        for (size_t column = 0; column < table->columns; column++)
            if (!add_cell(records, table->names[column], *cell++, fault))
                return fault_prefix(fault, "row %zu, column %zu", row + 1, column + 1);
        if (!add_cell(records, FILLER, "1", fault) || !records_end_row(records, row, fault))
            return false;
    }
    return records_finish(records, fault);
}

Dataset *table_read(const SvmpoolTable *table, const Table *schema, Fault *fault)
{
    if (!check_given(table->names, "the table's names", fault) ||
        !check_given(table->cells, "the table's cells", fault))
        return NULL;
    json_auto_t *layout = json_pack("{ss}", "total", "false");
    const DatasetOptions options = {.max_bytes = DATASET_MAX_BYTES,
                                    .max_classes = DATASET_MAX_CLASSES,
                                    .table = layout,
                                    .schema = schema};
    g_autoptr(Builder) builder = builder_new(&options);
    return add_rows(builder, table, fault)
               ? builder_finish(builder, &(Summary){.format = DATASET_JSON}, fault)
               : NULL;
}
