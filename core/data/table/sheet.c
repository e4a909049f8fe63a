#include "core/data/table/sheet.h"

#include <inttypes.h>
#include <string.h>

#include "core/data/complaint.h"

void sheet_clear(Sheet *sheet)
{
    for (size_t c = 0; sheet->columns && c < sheet->width; c++) {
        g_free(sheet->columns[c].name);
        g_clear_pointer(&sheet->columns[c].dictionary, dictionary_free);
    }
    g_free(sheet->columns);
    g_clear_pointer(&sheet->by_name, dictionary_free);
    g_clear_pointer(&sheet->features, g_ptr_array_unref);
    json_decref(sheet->warnings);
    table_options_clear(&sheet->options);
}

/* Files that were joined each bring their header. */
bool sheet_next_row(const Sheet *sheet, Grid *rows, Record *record, const char **cells, bool *fits)
{
    do {
        if (!grid_next(rows, record))
            return false;
    } while (sheet->header.cells && records_equal(&sheet->header, record));
    *fits = (sheet->names || record->count >= sheet->width) &&
            record_split(record, cells, sheet->width) <= sheet->width;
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
           (column->type == TYPE_NUMBER && cell_is_missing_number(cell, &sheet->options.missing));
}

size_t column_add_text(Sheet *sheet, Column *column, const char *cell)
{
    if (strlen(cell) > LABEL_MAX_BYTES)
        return DICTIONARY_ABSENT;
    if (!column->dictionary)
        column->dictionary = dictionary_new(sheet->options.keep_case);
    size_t before = dictionary_count(column->dictionary);
    size_t most = column->role == ROLE_LABEL ? TABLE_MAX_LABELS : TABLE_MAX_CATEGORIES;
    size_t entry =
        dictionary_add(column->dictionary, cell, sheet->entries < TABLE_MAX_ENTRIES ? most : 0);
    sheet->entries += dictionary_count(column->dictionary) - before;
    return entry;
}

bool column_is_named_as_id(const Column *column)
{
    static const char *const NAMES[] = {"id", "uuid", "index", "rowid", "unnamed: 0", NULL};
    g_autofree char *name = g_ascii_strdown(column->name, -1);
    size_t length = strlen(name);
    if (column->is_index || g_strv_contains(NAMES, name))
        return true;
    if (length < 3 || !g_str_has_suffix(name, "id"))
        return false;
    const char *suffix = column->name + length - 2;
    return strchr("_-. ", suffix[-1]) || (g_ascii_islower(suffix[-1]) && *suffix == 'I');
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
    const Survey *survey = &column->survey;
    bool as_numbers = column->type == TYPE_NUMBER || column->type == TYPE_EMPTY;
    return survey->missing + (as_numbers ? survey->missing_if_numbers : 0);
}
