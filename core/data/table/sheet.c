#include "core/data/table/sheet.h"

#include <inttypes.h>

#include "core/data/diagnostic.h"

Sheet sheet_start(const DatasetOptions *options, char delimiter, const json_t *keys)
{
    return (Sheet){.schema = options->schema,
                   .names = keys,
                   .delimiter = delimiter,
                   .pace = &options->pace,
                   .memory = &options->memory,
                   .warnings = json_array(),
                   .summaries = g_array_new(false, false, sizeof(uint64_t)),
                   .features = g_ptr_array_new()};
}

void sheet_clear(Sheet *sheet)
{
    for (size_t c = 0; sheet->columns && c < sheet->width; c++) {
        g_free(sheet->columns[c].name);
        g_clear_pointer(&sheet->columns[c].dictionary, dictionary_free);
        g_clear_pointer(&sheet->columns[c].gaps, dictionary_free);
    }
    g_free(sheet->columns);
    g_clear_pointer(&sheet->by_name, dictionary_free);
    g_clear_pointer(&sheet->features, g_ptr_array_unref);
    g_clear_pointer(&sheet->summaries, g_array_unref);
    json_decref(sheet->warnings);
    table_options_clear(&sheet->options);
}

bool sheet_visit_rows(const Sheet *sheet, SheetVisitor *visit, void *context, Fault *fault)
{
    g_autofree const char **cells = g_new(const char *, sheet->width);
    SheetRow row = {.cells = cells, .start = sheet->body.at, .rest = sheet->body};
    const GArray *summaries = sheet->summaries;
    size_t passed = 0, known = summaries->len; /* the visitor may add more */
    for (size_t work = 0; cell_grid_next(&row.rest, &row.record); row.start = row.rest.at) {
        if (!pace_after(sheet->pace, &work, row.record.size + sheet->width, fault))
            return false;
        if (sheet->header.cells && records_equal(&sheet->header, &row.record))
            continue; /* files that were joined each bring their header */
        if (passed < known && row.record.line == g_array_index(summaries, uint64_t, passed)) {
            passed++;
            continue;
        }
        row.span = record_split(&row.record, cells, sheet->width);
        row.fits = sheet->names || row.record.count == sheet->usual_cells ||
                   (row.record.count >= sheet->least_cells && row.span <= sheet->least_cells);
        if (!visit(context, &row, fault))
            return false;
    }
    return true;
}

Column *sheet_column(const Sheet *sheet, const char *name)
{
    size_t found = dictionary_find(sheet->by_name, name);
    return found == DICTIONARY_ABSENT ? NULL : &sheet->columns[found];
}

bool column_is_missing(const Sheet *sheet, const Column *column, const char *cell)
{
    return cell_is_missing(cell, &sheet->options.missing) ||
           ((column->type == TYPE_NUMBER || column->type == TYPE_DATE) &&
            cell_is_missing_number(cell, &sheet->options.missing));
}

bool column_number(const Column *column, const char *cell, Decimal decimal, double *value)
{
    if (!column->unit)
        return cell_number(cell, decimal, value);
    BareNumber bare;
    return cell_number(without_unit(cell, column->unit, &bare), decimal, value);
}

Where sheet_where(const Sheet *sheet, uint64_t line)
{
    Where where;
    snprintf(where.text, sizeof where.text, "%s %" PRIu64, sheet->names ? "record" : "line", line);
    return where;
}

bool sheet_locate(const Sheet *sheet, uint64_t line, const Column *column, Fault *fault)
{
    if (!sheet->names) {
        fault->line = line;
        fault->column = column ? column - sheet->columns + 1 : 0;
    }
    if (!column)
        return fault_prefix(fault, "%s", sheet_where(sheet, line).text);
    return fault_prefix(fault, "%s, column %s", sheet_where(sheet, line).text,
                        quote_string(column->name).text);
}

uint64_t column_missing(const Column *column)
{
    const CellCounts *counts = &column->counts;
    bool as_numbers =
        column->type == TYPE_NUMBER || column->type == TYPE_DATE || column->type == TYPE_EMPTY;
    return counts->missing + (as_numbers ? counts->missing_if_numbers : 0);
}
