#include "core/data/table/read.h"

#include <string.h>

#include "core/data/table/pieces.h"
#include "core/data/table/sheet.h"

/* A model's rows inherit the training table's options for missing values and for case. */
static json_t *inherited_options(const json_t *given, const Table *schema)
{
    static const char *const KEPT[] = {"missing", "not_missing", "keep_case"};
    json_t *options = given ? json_copy((json_t *)given) : json_object();
    const json_t *trained = schema ? json_object_get(schema->json, "options") : NULL;
    if (schema)
        json_object_del(options, "keep_case");
    for (size_t k = 0; k < G_N_ELEMENTS(KEPT); k++)
        if (!json_object_get(options, KEPT[k]))
            json_object_set(options, KEPT[k], json_object_get(trained, KEPT[k]));
    return options;
}

static bool check_shape(const Sheet *sheet, const Builder *builder, Fault *fault)
{
    if (!sheet->schema && !sheet->names && sheet->width < 2 && !sheet->options.delimiter) {
        fault_set(fault, ERR_ONE_COLUMN, "the table has only one column");
        return fault_advise(fault, "Separate the cells with commas, semicolons or tabs. If one "
                                   "column is right, say delimiter=comma.");
    }
    for (size_t c = 0; c < sheet->width; c++) {
        ColumnRole role = sheet->columns[c].role;
        if ((role == ROLE_LABEL || role == ROLE_WEIGHT) && builder_has_lists(builder))
            return fault_set(
                fault, ERR_INVALID_PARAMETER,
                "give labels and weights either as columns or as \"y\" and \"weight\"");
    }
    return true;
}

static bool read_cells(Builder *builder, CellGrid grid, const TableSource *source, Fault *fault)
{
    const DatasetOptions *given = builder_options(builder);
    json_auto_t *options = inherited_options(source->options, given->schema);
    g_auto(Sheet) sheet = sheet_start(given, source->delimiter, source->keys);
    sheet.cells = grid.at;
    json_array_extend(sheet.warnings, source->warnings);
    bool listed = builder_has_lists(builder);
    builder_begin_table(builder);
    if (!table_options_parse(options, &sheet.options, fault) ||
        !sheet_lay_out(&sheet, grid, fault) ||
        !(sheet.schema ? sheet_match(&sheet, fault) : sheet_assign(&sheet, fault)) ||
        !check_shape(&sheet, builder, fault) || !sheet_count(&sheet, fault) ||
        (!sheet.schema && !(sheet_catalogue(&sheet, fault) && sheet_pool(&sheet, fault))) ||
        !sheet_infer(&sheet, fault) || !sheet_write_rows(&sheet, builder, fault))
        return false;

    json_auto_t *json = sheet_json(&sheet);
    json_object_set(json, "options", options);
    json_object_set_new(json, "listed", json_boolean(listed));
    return builder_end_table(builder, json, fault);
}

bool table_finish_source(Builder *builder, const TableSource *source, Fault *fault)
{
    Spool *spool = builder_cells(builder);
    g_autoptr(GBytes) cells = spool_view(spool, fault);
    return cells && read_cells(builder, cell_grid_over(cells, spool->fd >= 0), source, fault);
}

bool table_finish(Builder *builder, char delimiter, const json_t *keys, Fault *fault)
{
    const DatasetOptions *options = builder_options(builder);
    return options->earlier
               ? table_finish_piece(builder, delimiter, keys, fault)
               : table_finish_source(
                     builder, &(TableSource){delimiter, keys, .options = options->table}, fault);
}

bool table_copy_cells(Builder *builder, const Dataset *source, Fault *fault)
{
    CellGrid grid = cell_grid_over(dataset_cells(source), source->mapping != NULL);
    Record record;
    size_t work = 0;
    for (const char *start = grid.at; cell_grid_next(&grid, &record); start = grid.at)
        if (!spool_append(builder_cells(builder), start, grid.at - start, fault) ||
            !pace_after(&builder_options(builder)->pace, &work, grid.at - start, fault))
            return false;
    return true;
}

static Dataset *read_again(const Dataset *source, const DatasetOptions *options, Fault *fault)
{
    const json_t *json = source->table->json;
    CellGrid grid = cell_grid_over(dataset_cells(source), source->mapping != NULL);
    g_autoptr(Builder) builder = builder_new(options);
    if (json_is_true(json_object_get(json, "listed")) &&
        !builder_copy_lists(builder, source, fault))
        return NULL;
    TableSource origin = {table_delimiter(source->table), json_object_get(json, "keys"),
                          .options = options->table};
    if (!read_cells(builder, grid, &origin, fault) ||
        (!options->schema && !table_copy_cells(builder, source, fault)))
        return NULL;

    Summary upload = {.format = source->format, .upload_bytes = source->upload_bytes};
    memcpy(upload.sha256, source->sha256, sizeof upload.sha256);
    Dataset *dataset = builder_finish(builder, &upload, fault);
    if (dataset && options->schema)
        dataset_share_cells(dataset, source);
    return dataset;
}

Dataset *dataset_conform(const Dataset *rows, const Table *schema, Fault *fault)
{
    if (rows->table && rows->table->schema == schema)
        return dataset_ref(rows);
    return dataset_reread(rows, &(DatasetOptions){.schema = schema}, fault);
}

/* Lines that an upload skipped were not kept. */
static bool check_lines_kept(const Dataset *source, const json_t *wanted, Fault *fault)
{
    g_auto(TableOptions) before = {0}, now = {0};
    if (!table_options_parse(json_object_get(source->table->json, "options"), &before, fault) ||
        !table_options_parse(wanted, &now, fault))
        return false;
    CellGrid grid = cell_grid_over(dataset_cells(source), false);
    Record first;
    return now.skip_lines >= before.skip_lines ||
           (cell_grid_next(&grid, &first) && first.line <= before.skip_lines) ||
           fault_set(fault, ERR_INVALID_PARAMETER,
                     "the skipped lines were not stored: a lower skip_lines needs an upload");
}

Dataset *dataset_reread(const Dataset *source, const DatasetOptions *options, Fault *fault)
{
    if (!source->table) {
        fault_set(fault, ERR_NOT_A_TABLE,
                  "the rows have no named columns: they are neither CSV nor JSON records");
        return NULL;
    }
    if (json_object_get(options->table, "delimiter") ||
        json_object_get(options->table, "charset")) {
        fault_set(fault, ERR_INVALID_PARAMETER,
                  "a stored table is already cut into cells: delimiter and charset need an upload");
        return NULL;
    }
    json_auto_t *merged = json_copy(json_object_get(source->table->json, "options"));
    json_object_update(merged, options->table);
    if (!check_lines_kept(source, merged, fault))
        return NULL;
    DatasetOptions again = *options;
    again.table = merged;
    if (options->schema)
        again.max_classes = TABLE_MAX_LABELS;
    return read_again(source, &again, fault);
}
