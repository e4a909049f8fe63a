/* A table's stored description, and its warnings. */
#include "core/data/table/sheet.h"

#include <inttypes.h>

#include "core/base/warning.h"
#include "core/data/diagnostic.h"
#include "core/data/table/dates.h"

static const char *const TYPE_NAMES[] = {
    [TYPE_UNKNOWN] = "text", /* a column that a model does not use */
    [TYPE_NUMBER] = "number", [TYPE_CATEGORY] = "category", [TYPE_IDENTIFIER] = "identifier",
    [TYPE_TEXT] = "text",     [TYPE_DATE] = "date",         [TYPE_EMPTY] = "empty",
};

static const char *const ROLE_NAMES[] = {
    [ROLE_FEATURE] = "feature", [ROLE_LABEL] = "label", [ROLE_ID] = "id",
    [ROLE_WEIGHT] = "weight",   [ROLE_GROUP] = "group", [ROLE_IGNORED] = "ignored",
};

static bool has_categories(const Column *column)
{
    return column->type == TYPE_CATEGORY && column->dictionary &&
           (column->role == ROLE_FEATURE || column->role == ROLE_LABEL);
}

/* Returns whether a warning applies to the column, and writes any detail to `text`. */
typedef bool Remark(const Sheet *sheet, const Column *column, GString *text);

/* One warning for all the columns to which it applies. The format has one %s. */
static void warn_of(Sheet *sheet, WarningCode code, Remark *remark, const char *format)
{
    g_autoptr(GString) list = g_string_new(NULL), text = g_string_new(NULL);
    size_t count = 0;
    for (const Column *column = sheet->columns; column < sheet->columns + sheet->width; column++)
        if (remark(sheet, column, g_string_truncate(text, 0)) && count++ < NAMES_SHOWN)
            g_string_append_printf(list, "%s%s%s", count > 1 ? ", " : "",
                                   quote_string(column->name).text, text->str);
    if (count > NAMES_SHOWN)
        g_string_append_printf(list, " and %zu more", count - NAMES_SHOWN);
    if (count)
        warning_add(sheet->warnings, code, format, list->str);
}

static bool is_constant(const Sheet *sheet G_GNUC_UNUSED, const Column *column,
                        GString *text G_GNUC_UNUSED)
{
    return column->role == ROLE_FEATURE && column->least == column->greatest &&
           (column->type == TYPE_NUMBER || !column->counts.missing);
}

static bool is_mixed(const Sheet *sheet, const Column *column, GString *text)
{
    const CellCounts *counts = &column->counts;
    if (!has_categories(column) || column->forced || !counts->numbers)
        return false;
    if (counts->words)
        g_string_printf(text, " (%s on %s)", quote_string(counts->first_word.text).text,
                        sheet_where(sheet, counts->first_word.line).text);
    else
        g_string_assign(text, counts->codes ? " (leading zeros)" : " (by its name)");
    return 2 * counts->numbers >= counts->words;
}

static bool is_merged(const Sheet *sheet G_GNUC_UNUSED, const Column *column, GString *text)
{
    const char *one, *other;
    if (!has_categories(column) || !dictionary_merged(column->dictionary, &one, &other))
        return false;
    g_string_printf(text, " (%s and %s)", quote_string(one).text, quote_string(other).text);
    return true;
}

static bool has_unseen(const Sheet *sheet, const Column *column, GString *text)
{
    const Example *first = &column->first_unseen;
    if (column->unseen)
        g_string_printf(text, " (%s on %s; %" PRIu64 " in all)", quote_string(first->text).text,
                        sheet_where(sheet, first->line).text, column->unseen);
    return column->unseen;
}

static bool has_new_gaps(const Sheet *sheet G_GNUC_UNUSED, const Column *column, GString *text)
{
    g_string_printf(text, " (%" PRIu64 ")", column_missing(column));
    return column->role == ROLE_FEATURE && column->had_no_gaps && column_missing(column);
}

static double range_of(const Column *column)
{
    return column->greatest - column->least;
}

static void warn_of_scales(Sheet *sheet)
{
    const Column *widest = NULL, *narrowest = NULL;
    for (size_t f = 0; f < sheet->features->len; f++) {
        const Column *column = sheet->features->pdata[f];
        double range = range_of(column);
        if (column->type != TYPE_NUMBER || range <= 0)
            continue;
        if (!widest || range > range_of(widest))
            widest = column;
        if (!narrowest || range < range_of(narrowest))
            narrowest = column;
    }
    if (widest && range_of(widest) > UNEQUAL_RANGES * range_of(narrowest))
        warning_add(sheet->warnings, WARN_UNEQUAL_SCALES,
                    "%s ranges over %.3g and %s over %.3g: do not train with scale \"none\"",
                    quote_string(widest->name).text, range_of(widest),
                    quote_string(narrowest->name).text, range_of(narrowest));
}

void sheet_warn_of_ragged(Sheet *sheet)
{
    if (sheet->ragged)
        warning_add(sheet->warnings, WARN_DROPPED_ROWS,
                    "rows of the wrong length were left out: %" PRIu64, sheet->ragged);
}

static void warn(Sheet *sheet, const json_t *columns)
{
    sheet_warn_of_ragged(sheet);
    if (sheet->unlabelled)
        warning_add(sheet->warnings, WARN_DROPPED_ROWS,
                    "rows without a label were left out: %" PRIu64 "%s", sheet->unlabelled,
                    sheet->label->counts.na.text ? ". If \"NA\" is a class, say not_missing=NA"
                                                 : "");
    if (sheet->empty_line)
        warning_add(sheet->warnings, WARN_SKIPPED_LINES,
                    "empty rows get no prediction, and the first is line %" PRIu64,
                    sheet->empty_line);
    if (sheet->schema) {
        warn_of(sheet, WARN_MISSING_CELLS, has_new_gaps,
                "cells were filled in for columns that had no gaps in training: %s");
        warn_of(sheet, WARN_UNSEEN_CATEGORIES, has_unseen,
                "some categories were never seen in training, and count as none of the known: %s");
        return;
    }
    warn_of_left_out(sheet->warnings, columns);
    warn_of(sheet, WARN_NUMBERS_AS_CATEGORIES, is_mixed,
            "these columns hold numbers, but are read as categories: %s. To read one as numbers, "
            "name it in numbers=, and any words that it holds in missing=");
    warn_of(sheet, WARN_MERGED_SPELLINGS, is_merged,
            "texts that differ only in case or form count as one, unless keep_case=true: %s");
    warn_of(sheet, WARN_CONSTANT_COLUMNS, is_constant, "these columns never change: %s");
    warn_of_scales(sheet);
}

/* The type that would make a feature of it, if that could help: categories must repeat. */
static ColumnType usable_as(const Column *column)
{
    const CellCounts *counts = &column->counts;
    if (column->role == ROLE_GROUP && column->type == TYPE_CATEGORY)
        return TYPE_CATEGORY;
    if (counts->numbers && !counts->words)
        return TYPE_NUMBER;
    if (column->type == TYPE_TEXT)
        return TYPE_TEXT;
    bool repeats = counts->words && column->dictionary && !column->overflowed &&
                   dictionary_count(column->dictionary) < counts->numbers + counts->words;
    return repeats ? TYPE_CATEGORY : TYPE_UNKNOWN;
}

static const char *why_left_out(const Column *column)
{
    if (column->role == ROLE_GROUP)
        return "group";
    bool nearly = column->type == TYPE_EMPTY && (column->counts.numbers || column->counts.words);
    return nearly ? "nearly empty" : TYPE_NAMES[column->type];
}

static json_t *column_json(const Column *column)
{
    json_t *json =
        json_pack("{ss ss ss sI}", "name", column->name, "type", TYPE_NAMES[column->type], "role",
                  ROLE_NAMES[column->role], "missing", (json_int_t)column_missing(column));
    if (column->left_out)
        json_object_set_new(json, "left_out", json_string(why_left_out(column)));
    if (column->left_out && usable_as(column))
        json_object_set_new(json, "usable_as", json_string(TYPE_NAMES[usable_as(column)]));
    if (column->unit && column->type == TYPE_NUMBER)
        json_object_set_new(json, "unit", json_string(column->unit));
    if (column->order)
        json_object_set_new(json, "date_order", json_string(date_order_name(column->order)));
    if (has_categories(column) && column->pooled)
        json_object_set_new(json, "pooled", json_integer((json_int_t)column->rare_texts));
    if (has_categories(column)) {
        json_t *categories = json_array();
        for (size_t e = 0; e < dictionary_count(column->dictionary); e++)
            json_array_append_new(categories, json_string(dictionary_text(column->dictionary, e)));
        json_object_set_new(json, "categories", categories);
    }
    return json;
}

/* Leaves out each entry's own text, if that is listed elsewhere. */
static void list_spellings(json_t *list, const Dictionary *dictionary, bool others_only)
{
    for (size_t e = 0; e < dictionary_count(dictionary); e++) {
        const char *spelling;
        for (size_t s = 0; (spelling = dictionary_spelling(dictionary, e, s)); s++)
            if (*spelling && !(others_only && spelling == dictionary_text(dictionary, e)))
                json_array_append_new(list, json_string(spelling));
    }
}

/* From a feature's name to how else its categories and gaps were written. */
static json_t *spellings_json(const Sheet *sheet)
{
    json_auto_t *all = json_object();
    for (size_t f = 0; !sheet->schema && f < sheet->features->len; f++) {
        const Column *column = sheet->features->pdata[f];
        if (column->type != TYPE_CATEGORY)
            continue;
        json_auto_t *list = json_array();
        list_spellings(list, column->dictionary, true);
        list_spellings(list, column->gaps, false);
        if (json_array_size(list))
            json_object_set(all, column->name, list);
    }
    return json_object_size(all) ? json_incref(all) : NULL;
}

static const char *name_of(const Column *column)
{
    return column ? column->name : NULL;
}

json_t *sheet_json(Sheet *sheet)
{
    json_t *columns = json_array();
    for (size_t c = 0; !sheet->schema && c < sheet->width; c++)
        json_array_append_new(columns, column_json(&sheet->columns[c]));
    warn(sheet, columns);
    bool time_is_date = sheet->time && column_holds_dates(sheet->time);
    // clang-format off
    return json_pack("{ss? ss? ss* ss* so* so so* sb ss* ss* sI sO sO*}",
        "label", name_of(sheet->label),
        "id", name_of(sheet->id),
        "group", name_of(sheet->group),
        "time", name_of(sheet->time),
        "time_is_date", time_is_date ? json_true() : NULL,
        "columns", columns,
        "spellings", spellings_json(sheet),
        "header", sheet->names || sheet->header.cells,
        "delimiter", delimiter_name(sheet->delimiter),
        "decimal", decimal_name(sheet->decimal),
        "dropped_rows", (json_int_t)sheet->ragged + (json_int_t)sheet->unlabelled,
        "warnings", sheet->warnings,
        "keys", sheet->names);
    // clang-format on
}
