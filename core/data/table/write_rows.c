/* The last pass, which turns cells into rows, labels, weights, ids, groups and times. */
#include "core/data/table/sheet.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "core/data/diagnostic.h"
#include "core/data/hash.h"
#include "core/data/table/dates.h"

/* Stands for the first moment of 1970, and so for 00:00, since a row leaves out its zeros. */
#define INSTANT 0x1p-30

typedef struct {
    Sheet *sheet;
    Builder *builder;
    const char **cells;
    uint64_t line;
    bool is_first;
    Row row;
    const char *stand_in; /* for a missing label when no row may be dropped, or NULL */
} RowWriter;

static const char *cell_in(const RowWriter *writer, const Column *column)
{
    return writer->cells[column - writer->sheet->columns];
}

static bool lacks(const RowWriter *writer, const Column *column)
{
    return column_is_missing(writer->sheet, column, cell_in(writer, column));
}

static bool may_be_header(const RowWriter *writer)
{
    for (size_t c = 0; c < writer->sheet->width; c++)
        if (cell_is_number(writer->cells[c]))
            return false;
    return writer->is_first && writer->sheet->header.cells;
}

/* Offers only the options that would be accepted for this column. */
static void advise_on_word(const RowWriter *writer, const Column *column, Fault *fault)
{
    const Sheet *sheet = writer->sheet;
    const char *others = "";
    if (!sheet->schema && !column->forced && column->role == ROLE_FEATURE)
        others = column->overflowed ? ", or the column in ignore="
                                    : ", or the column in categories= or ignore=";
    else if (!sheet->schema && !column->forced && !column->overflowed)
        others = ", or the column in categories=";

    if (may_be_header(writer) && column->counts.words == 1)
        fault_advise(fault,
                     "If this line is the header, say skip_lines=%" PRIu64
                     ". If it gives the units, delete it.",
                     writer->line - 1);
    else if (column->role == ROLE_WEIGHT)
        fault_advise(fault, "Give every row a weight.");
    else
        fault_advise(fault, "Mend the cell, or name its text in missing=%s.", others);
}

static bool read_number(const RowWriter *writer, const Column *column, const char *cell,
                        double *value, Fault *fault)
{
    if (column_number(column, cell, column->decimal, value))
        return true;
    Decimal other = column->decimal == DECIMAL_COMMA ? DECIMAL_POINT : DECIMAL_COMMA;
    if (column_number(column, cell, other, value)) {
        fault_set(fault, ERR_BAD_NUMBER, "%s has a decimal %s, unlike its column",
                  quote_string(cell).text, decimal_name(other));
    } else {
        fault_set(fault, ERR_BAD_NUMBER, "%s is not a number%s%s, unlike its column",
                  quote_string(cell).text, column->unit ? " of " : "",
                  column->unit ? quote_string(column->unit).text : "");
        advise_on_word(writer, column, fault);
    }
    return sheet_locate(writer->sheet, writer->line, column, fault);
}

static bool read_date(const RowWriter *writer, const Column *column, double *value, Fault *fault)
{
    return column_date(writer->sheet, column, cell_in(writer, column), value, fault) ||
           sheet_locate(writer->sheet, writer->line, column, fault);
}

static bool read_category(const RowWriter *writer, Column *column, double *value, Fault *fault)
{
    Sheet *sheet = writer->sheet;
    const char *cell = cell_in(writer, column);
    size_t entry = dictionary_find(column->dictionary, cell);
    *value = entry == DICTIONARY_ABSENT ? 0 : (double)entry + 1;
    if (entry != DICTIONARY_ABSENT || column->pooled)
        return true;
    if (sheet->schema) {
        if (column->unseen++ == 0)
            column->first_unseen = (Example){cell, writer->line};
        return true;
    }
    fault_set(fault, ERR_TOO_MANY_CATEGORIES,
              "%s is past the limit of %d categories, or %d if some repeat, of up to %d bytes",
              quote_string(cell).text, TABLE_MAX_CATEGORIES, TABLE_MAX_POOLED, LABEL_MAX_BYTES);
    fault_advise(fault, "Read the column as another type, or leave it out with ignore=.");
    return sheet_locate(sheet, writer->line, column, fault);
}

static bool read_feature(const RowWriter *writer, Column *column, double *value, Fault *fault)
{
    *value = NAN;
    if (lacks(writer, column))
        return true;
    if (column->type == TYPE_TEXT) {
        *value = (double)(cell_in(writer, column) - writer->sheet->cells + 1);
        return true;
    }
    if (column->type == TYPE_DATE) {
        bool read = read_date(writer, column, value, fault);
        *value = *value == 0 ? INSTANT : *value;
        return read;
    }
    if (!(column->type == TYPE_NUMBER
              ? read_number(writer, column, cell_in(writer, column), value, fault)
              : read_category(writer, column, value, fault)))
        return false;
    column->least = MIN(column->least, *value);
    column->greatest = MAX(column->greatest, *value);
    return true;
}

static bool add_features(RowWriter *writer, Fault *fault)
{
    const GPtrArray *features = writer->sheet->features;
    writer->row.count = 0;
    for (size_t f = 0; f < features->len; f++) {
        double value;
        if (!read_feature(writer, features->pdata[f], &value, fault) ||
            !row_append(&writer->row, f + 1, value, fault))
            return false;
    }
    return builder_add_row(writer->builder, &writer->row, fault);
}

/* The class's commonest spelling, or the model's. */
static const char *class_name(const Column *column, const char *cell)
{
    size_t entry = dictionary_find(column->dictionary, cell);
    return entry == DICTIONARY_ABSENT ? cell : dictionary_text(column->dictionary, entry);
}

static bool add_label(const RowWriter *writer, const char *cell, Fault *fault)
{
    Column *column = writer->sheet->label;
    Label label = {.kind = column->type == TYPE_NUMBER ? LABELS_NUMBER : LABELS_TEXT};
    if (label.kind == LABELS_NUMBER && !read_number(writer, column, cell, &label.value, fault))
        return false;
    label.begin = label.kind == LABELS_TEXT ? class_name(column, cell) : cell;
    label.end = label.begin + strlen(label.begin);
    return builder_add_label(writer->builder, label, fault) ||
           sheet_locate(writer->sheet, writer->line, column, fault);
}

static bool add_weight(const RowWriter *writer, bool counts, Fault *fault)
{
    const Column *column = writer->sheet->weight;
    double weight = 1;
    if (column && !read_number(writer, column, cell_in(writer, column), &weight, fault))
        return false;
    return builder_add_weight(writer->builder, counts ? weight : 0, fault) ||
           sheet_locate(writer->sheet, writer->line, column, fault);
}

/* A row that names no group has one of its own. */
static bool add_group(const RowWriter *writer, const Record *record, Fault *fault)
{
    const Sheet *sheet = writer->sheet;
    const char *cell = cell_in(writer, sheet->group);
    if (lacks(writer, sheet->group))
        return builder_add_group(writer->builder, hash_bytes(record->cells, record->size), fault);
    g_autofree char *folded = sheet->options.keep_case ? NULL : text_fold(cell);
    return builder_add_group(writer->builder, hash_text(folded ? folded : cell), fault);
}

static bool add_time(const RowWriter *writer, Fault *fault)
{
    const Column *column = writer->sheet->time;
    double time = -INFINITY;
    if (lacks(writer, column) && is_named(writer->sheet->options.time)) {
        fault_set(fault, ERR_BAD_DATE, "the row has no time");
        fault_advise(fault, "Give every row a time, or leave such rows out.");
        return sheet_locate(writer->sheet, writer->line, column, fault);
    }
    if (!lacks(writer, column) &&
        !(column_holds_dates(column)
              ? read_date(writer, column, &time, fault)
              : read_number(writer, column, cell_in(writer, column), &time, fault)))
        return false;
    return builder_add_time(writer->builder, time, fault);
}

static bool add_row(void *context, const SheetRow *row, Fault *fault)
{
    if (!row->fits)
        return true;
    RowWriter *writer = context;
    writer->cells = row->cells;
    writer->line = row->record.line;
    writer->is_first = row->start == writer->sheet->body.at;
    Sheet *sheet = writer->sheet;
    const char *label = sheet->label ? cell_in(writer, sheet->label) : NULL;
    bool unlabelled = label && lacks(writer, sheet->label);
    if (unlabelled && !writer->stand_in) {
        sheet->unlabelled++;
        return true;
    }
    if (unlabelled)
        label = writer->stand_in;
    if (!add_features(writer, fault) || (label && !add_label(writer, label, fault)))
        return false;
    if ((sheet->weight || writer->stand_in) && !add_weight(writer, !unlabelled, fault))
        return false;
    if ((sheet->group && !add_group(writer, &row->record, fault)) ||
        (sheet->time && !add_time(writer, fault)))
        return false;
    return !sheet->id || builder_add_id(writer->builder, cell_in(writer, sheet->id), fault);
}

static bool check_labels(RowWriter *writer, Fault *fault)
{
    Sheet *sheet = writer->sheet;
    const Column *label = sheet->label;
    if (!label)
        return true;
    uint64_t missing = column_missing(label);
    if (missing == sheet->rows && !sheet->schema)
        return fault_set(fault, ERR_NO_ROWS, "the label's column, %s, is empty",
                         quote_string(label->name).text);
    if (missing == sheet->rows)
        sheet->label = NULL;
    else if (missing && sheet->schema)
        writer->stand_in = label->type == TYPE_NUMBER || !dictionary_count(label->dictionary)
                               ? "0"
                               : dictionary_text(label->dictionary, 0);
    return true;
}

bool sheet_write_rows(Sheet *sheet, Builder *builder, Fault *fault)
{
    RowWriter writer = {.sheet = sheet, .builder = builder};
    if (!check_labels(&writer, fault))
        return false;
    for (size_t c = 0; c < sheet->width; c++) {
        sheet->columns[c].least = INFINITY;
        sheet->columns[c].greatest = -INFINITY;
    }
    bool written = sheet_visit_rows(sheet, add_row, &writer, fault);
    row_clear(&writer.row);
    return written;
}
