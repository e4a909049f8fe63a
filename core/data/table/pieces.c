#include "core/data/table/pieces.h"

#include "core/base/warning.h"
#include "core/data/diagnostic.h"
#include "core/data/table/read.h"
#include "core/data/table/sheet.h"

/* These say where the rows are in one file, and do not pass from one piece to another. */
static const char *const LAYOUT_OPTIONS[] = {"header",   "skip_lines", "total",
                                             "bad_rows", "delimiter",  "charset"};

#define ABSENT SIZE_MAX

typedef struct {
    const Sheet *sheet;
    Builder *builder;
    CellGridWriter grid;
    const size_t *source; /* the sheet's column for each that is written, or ABSENT */
    size_t width;
    const char **padded;
    bool adds_rows;
} RowCopier;

static bool copy_row(void *context, const SheetRow *row, Fault *fault)
{
    RowCopier *copier = context;
    if (!row->fits)
        return true;
    record_split_padded(&row->record, copier->padded, copier->sheet->width);
    for (const size_t *c = copier->source; c < copier->source + copier->width; c++) {
        const char *cell = *c == ABSENT          ? ""
                           : *copier->padded[*c] ? copier->padded[*c]
                                                 : row->cells[*c];
        if (!cell_grid_add_cell(&copier->grid, cell, strchr(cell, 0), fault))
            return false;
    }
    return cell_grid_end_record(&copier->grid, row->record.line, fault) &&
           (!copier->adds_rows || builder_add_row(copier->builder, &(Row){0}, fault));
}

/* The first piece brings its header, and a later one its rows. */
static bool copy_rows(const Sheet *sheet, const size_t *source, size_t width, bool is_first,
                      Builder *builder, Fault *fault)
{
    g_autofree const char **padded = g_new(const char *, sheet->width),
                          **names = g_new(const char *, sheet->width);
    RowCopier copier = {sheet,  builder,  cell_grid_writer(builder_cells(builder)), source, width,
                        padded, !is_first};
    record_split(&sheet->header, names, sheet->width);
    SheetRow header = {sheet->header, names, .fits = is_first && sheet->header.cells};
    bool copied =
        copy_row(&copier, &header, fault) && sheet_visit_rows(sheet, copy_row, &copier, fault);
    cell_grid_writer_clear(&copier.grid);
    return copied;
}

bool table_copy_first(Builder *builder, const Dataset *first, Fault *fault)
{
    const json_t *json = first->table->json;
    g_auto(Sheet) sheet = sheet_start(builder_options(builder), table_delimiter(first->table),
                                      json_object_get(json, "keys"));
    if (!table_options_parse(json_object_get(json, "options"), &sheet.options, fault) ||
        !sheet_lay_out(&sheet, cell_grid_over(dataset_cells(first), true), fault) ||
        !sheet_assign(&sheet, fault) || !sheet_count(&sheet, fault))
        return false;
    g_autofree size_t *source = g_new(size_t, sheet.width);
    for (size_t c = 0; c < sheet.width; c++)
        source[c] = c;
    return copy_rows(&sheet, source, sheet.width, true, builder, fault);
}

static bool match_by_position(const Sheet *sheet, size_t *source, size_t width, Fault *fault)
{
    for (size_t c = 0; c < width; c++)
        source[c] = c;
    if (sheet->width == width)
        return true;
    fault_set(fault, ERR_FEATURE_COUNT,
              "the new rows have %zu columns, the earlier ones %zu, and one of them has no header",
              sheet->width, width);
    return fault_advise(fault, "Give both a header, or the same columns.");
}

static bool match_by_name(Sheet *sheet, const json_t *columns, size_t *source, Fault *fault)
{
    g_autofree bool *used = g_new0(bool, sheet->width);
    for (size_t c = 0; c < json_array_size(columns); c++) {
        const json_t *described = json_array_get(columns, c);
        const char *name = member_text(described, "name");
        const Column *column = sheet_column(sheet, name);
        if (!column && !g_str_equal(member_text(described, "role"), "ignored")) {
            fault_set(fault, ERR_UNKNOWN_COLUMN, "the new rows lack the column %s",
                      quote_string(name).text);
            return fault_advise(fault, "Add it, even if its cells are empty.");
        }
        source[c] = column ? (size_t)(column - sheet->columns) : ABSENT;
        if (column)
            used[source[c]] = true;
    }
    for (size_t c = 0, shown = 0; c < sheet->width && shown < NAMES_SHOWN; c++) {
        if (used[c])
            continue;
        warning_add(sheet->warnings, WARN_COLUMNS_LEFT_OUT,
                    "the column %s is left out, since the earlier rows lack it",
                    quote_string(sheet->columns[c].name).text);
        shown++;
    }
    return true;
}

/* Among the earlier rows' decimal commas, a program's 1.125 would be in the thousands. */
static bool check_decimal(const Sheet *sheet, const Table *earlier, Fault *fault)
{
    if (g_strcmp0(member_text(earlier->json, "decimal"), decimal_name(DECIMAL_COMMA)) != 0 ||
        sheet->delimiter == table_delimiter(earlier))
        return true;
    for (const Column *column = sheet->columns; column < sheet->columns + sheet->width; column++) {
        const Example *ambiguous = &column->counts.ambiguous;
        if (!ambiguous->text || column->counts.only_comma || !strchr(ambiguous->text, '.'))
            continue;
        fault_set(fault, ERR_AMBIGUOUS_NUMBER,
                  "%s may have a decimal point, and the earlier rows have decimal commas",
                  quote_string(ambiguous->text).text);
        fault_advise(fault, "Write the new rows as the earlier ones were written.");
        return sheet_locate(sheet, ambiguous->line, column, fault);
    }
    return true;
}

/* The earlier table's options with the given ones over them, for cells that are already tidy. */
static json_t *joined_options(const Table *earlier, json_t *given)
{
    json_t *options = json_copy(json_object_get(earlier->json, "options"));
    json_object_update(options, given);
    for (size_t o = 0; o < G_N_ELEMENTS(LAYOUT_OPTIONS); o++)
        json_object_del(options, LAYOUT_OPTIONS[o]);
    if (!json_object_get(earlier->json, "keys")) {
        json_object_set_new(options, "header",
                            json_string(table_had_header(earlier) ? "true" : "false"));
        json_object_set_new(options, "skip_lines", json_string("0"));
    }
    json_object_set_new(options, "total", json_string("false"));
    return options;
}

static json_t *piece_options(json_t *joined, const Table *earlier, json_t *given)
{
    json_t *options = json_copy(joined);
    json_object_del(options, "skip_lines");
    json_object_del(options, "total");
    if (table_had_header(earlier))
        json_object_del(options, "header");
    json_object_update(options, given);
    return options;
}

static bool read_piece(Builder *builder, CellGrid grid, char delimiter, const json_t *keys,
                       Fault *fault)
{
    const DatasetOptions *given = builder_options(builder);
    const Table *earlier = given->earlier->table;
    const json_t *columns = json_object_get(earlier->json, "columns");
    size_t width = json_array_size(columns);
    g_autofree size_t *source = g_new0(size_t, width);
    json_auto_t *joined = joined_options(earlier, given->table),
                *own = piece_options(joined, earlier, given->table);
    g_auto(Sheet) sheet = sheet_start(given, delimiter, keys);
    bool listed = builder_has_lists(builder);
    builder_begin_table(builder);

    sheet.schema = earlier; /* whose names help to find the header */
    if (!table_options_parse(own, &sheet.options, fault) || !sheet_lay_out(&sheet, grid, fault))
        return false;
    sheet.schema = NULL;
    bool named = keys || (sheet.header.cells && table_had_header(earlier));
    if (!(named ? match_by_name(&sheet, columns, source, fault)
                : match_by_position(&sheet, source, width, fault)) ||
        !sheet_count(&sheet, fault) || !check_decimal(&sheet, earlier, fault) ||
        !copy_rows(&sheet, source, width, false, builder, fault))
        return false;
    sheet_warn_of_ragged(&sheet);
    json_auto_t *json = json_pack("{s[] sO sO sb}", "columns", "options", joined, "warnings",
                                  sheet.warnings, "listed", listed);
    return builder_end_table(builder, json, fault);
}

bool table_finish_piece(Builder *builder, char delimiter, const json_t *keys, Fault *fault)
{
    if (!builder_options(builder)->earlier->table)
        return fault_set(fault, ERR_CANNOT_APPEND,
                         "the new rows have named columns, and the earlier ones do not");
    Spool uploaded;
    spool_move(builder_cells(builder), &uploaded);
    g_autoptr(GBytes) cells = spool_view(&uploaded, fault);
    bool read = cells && read_piece(builder, cell_grid_over(cells, uploaded.fd >= 0), delimiter,
                                    keys, fault);
    spool_clear(&uploaded);
    return read;
}

bool table_finish_joined(Builder *builder, const Table *first, const Table *last, Fault *fault)
{
    TableSource source = {table_delimiter(first), json_object_get(first->json, "keys"),
                          json_object_get(last->json, "options"),
                          json_object_get(last->json, "warnings")};
    return table_finish_source(builder, &source, fault);
}

static bool is_of_words(const json_t *column)
{
    const char *type = member_text(column, "type");
    const json_t *categories = json_object_get(column, "categories");
    for (size_t c = 0; c < json_array_size(categories); c++)
        if (!cell_is_number(json_string_value(json_array_get(categories, c))))
            return true;
    return g_str_equal(type, "text") ||
           (g_str_equal(type, "identifier") &&
            g_strcmp0(member_text(column, "usable_as"), "number") != 0);
}

/* Whether the options that came with the new rows may have asked for other types. */
static bool asks_for_types(const Table *earlier, const Table *whole)
{
    static const char *const OPTIONS[] = {"id", "ignore", "numbers", "categories", "dates", "text"};
    for (size_t o = 0; o < G_N_ELEMENTS(OPTIONS); o++)
        if (g_strcmp0(member_text(json_object_get(earlier->json, "options"), OPTIONS[o]),
                      member_text(json_object_get(whole->json, "options"), OPTIONS[o])) != 0)
            return true;
    return false;
}

bool table_check_appended(const Dataset *earlier, const Dataset *whole, Fault *fault)
{
    if (asks_for_types(earlier->table, whole->table))
        return true;
    const json_t *before = json_object_get(earlier->table->json, "columns"),
                 *after = json_object_get(whole->table->json, "columns");
    for (size_t c = 0; c < MIN(json_array_size(before), json_array_size(after)); c++) {
        const json_t *was = json_array_get(before, c);
        const char *type = member_text(was, "type");
        if ((!g_str_equal(type, "number") && !g_str_equal(type, "date")) ||
            g_str_equal(member_text(was, "role"), "ignored") ||
            !is_of_words(json_array_get(after, c)))
            continue;
        fault_set(fault, ERR_CANNOT_APPEND, "the column %s holds %ss, and the new rows do not",
                  quote_string(member_text(was, "name")).text, type);
        return fault_advise(fault, "Name it in %ss= to find the line, or in categories=.", type);
    }
    return true;
}
