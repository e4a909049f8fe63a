/* Settles what each column is, from its counts. docs/tables.md states the rules. */
#include "core/data/table/sheet.h"

#include <string.h>

#include "core/data/diagnostic.h"
#include "core/data/table/dates.h"
#include "core/data/table/identifier.h"
#include "core/data/table/prose.h"

#define SENTENCE_BYTES 30
#define SENTENCE_WORDS 3
#define FEW_SENTENCES 4

static size_t distinct_texts(const Column *column)
{
    if (column->estimated_texts)
        return column->estimated_texts;
    if (column->overflowed)
        return TABLE_MAX_CATEGORIES + 1;
    return column->dictionary ? dictionary_count(column->dictionary) : 0;
}

/* Whether the column is numeric, so that any words in it are mistakes. */
static bool holds_numbers(const Column *column)
{
    const CellCounts *counts = &column->counts;
    if (counts->numbers <= counts->words || (counts->codes && !counts->fractions))
        return false;
    bool few_words = counts->words <= STRAY_WORDS || 10 * counts->words <= counts->numbers;
    bool few_distinct_words =
        !counts->first_words[STRAY_WORDS] && distinct_texts(column) > ENOUGH_CELLS;
    return few_words || few_distinct_words;
}

bool column_is_quantity(const Column *column)
{
    bool named_id = column_is_named_as_id(column) && !column->counts.fractions;
    return !named_id && !column_is_named_as_postcode(column) && holds_numbers(column);
}

static bool seldom_repeats(const Column *column)
{
    const CellCounts *counts = &column->counts;
    return !column->pooled && 2 * distinct_texts(column) >
                                  counts->numbers + counts->words + counts->missing_if_numbers;
}

/* For a column whose texts are few enough to be categories. */
static bool holds_sentences(const Column *column)
{
    const CellCounts *counts = &column->counts;
    uint64_t filled = counts->numbers + counts->words;
    size_t distinct = distinct_texts(column);
    if (!column_has_phrases(column))
        return false;
    if (filled < ENOUGH_CELLS)
        return filled >= FEW_SENTENCES && distinct == filled &&
               column_has_words(column, SENTENCE_WORDS);
    return counts->word_bytes > SENTENCE_BYTES * filled && 10 * distinct > filled;
}

static ColumnType feature_type(const Column *column)
{
    const CellCounts *counts = &column->counts;
    uint64_t filled = counts->numbers + counts->words;
    bool named_id = column_is_named_as_id(column) && !counts->fractions;
    if (filled == 0)
        return TYPE_EMPTY;
    if (column_holds_dates(column))
        return TYPE_DATE;
    if (column->distinct)
        return TYPE_IDENTIFIER;
    if (column_is_named_as_postcode(column) && !column->overflowed && !seldom_repeats(column))
        return TYPE_CATEGORY;
    if (!named_id && holds_numbers(column))
        return TYPE_NUMBER;

    bool has_enough = named_id || filled >= ENOUGH_CELLS;
    if (column->overflowed || (has_enough && seldom_repeats(column)))
        return column_has_phrases(column) ? TYPE_TEXT : TYPE_IDENTIFIER;
    return holds_sentences(column) ? TYPE_TEXT : TYPE_CATEGORY;
}

/* An unnamed and nearly empty column, such as one with a remark typed beside the table. */
static bool is_margin(const Sheet *sheet, const Column *column)
{
    uint64_t filled = column->counts.numbers + column->counts.words;
    return column->is_unnamed && column->role == ROLE_FEATURE &&
           NEARLY_EMPTY * filled <= sheet->rows;
}

static bool is_usable(const Column *column)
{
    if (column->type == TYPE_TEXT)
        return column->forced || !seldom_repeats(column) || !column_only_names_rows(column);
    return column->type == TYPE_NUMBER || column->type == TYPE_CATEGORY ||
           column->type == TYPE_DATE;
}

static void settle_type(const Sheet *sheet, Column *column)
{
    if (column->type == TYPE_UNKNOWN && is_margin(sheet, column))
        column->type = TYPE_EMPTY;
    if (column->type == TYPE_UNKNOWN && column->role == ROLE_LABEL)
        column->type = holds_numbers(column) ? TYPE_NUMBER : TYPE_CATEGORY;
    if (column->type == TYPE_UNKNOWN)
        column->type = feature_type(column);
}

static void settle_role(Sheet *sheet, Column *column)
{
    if (column->role != ROLE_FEATURE)
        return;
    bool groups = column == sheet->group && !column->forced;
    if (!groups && is_usable(column)) {
        g_ptr_array_add(sheet->features, column);
    } else {
        uint64_t unlabelled = sheet->label ? sheet->label->counts.missing : 0;
        bool names_rows =
            column->type == TYPE_IDENTIFIER && !sheet->id && column->counts.missing <= unlabelled;
        column->role = names_rows ? ROLE_ID : groups ? ROLE_GROUP : ROLE_IGNORED;
        column->left_out = !groups || !is_named(sheet->options.group);
        sheet->id = names_rows ? column : sheet->id;
    }
}

/* Names are what the user means to learn from, if there is nothing else. */
static void use_names(Sheet *sheet)
{
    for (Column *column = sheet->columns; column < sheet->columns + sheet->width; column++) {
        if (column->left_out && column->type == TYPE_TEXT && column != sheet->group &&
            column->counts.wording_varies) {
            column->role = ROLE_FEATURE;
            column->left_out = false;
            g_ptr_array_add(sheet->features, column);
        }
    }
}

static bool is_read_as_numbers(const Sheet *sheet, const Column *column)
{
    if (column == sheet->time)
        return !column_holds_dates(column);
    return column->type == TYPE_NUMBER && column->role != ROLE_IGNORED &&
           column->role != ROLE_GROUP;
}

static bool is_read_as_dates(const Sheet *sheet, const Column *column)
{
    if (column == sheet->time)
        return column_holds_dates(column);
    return column->type == TYPE_DATE && column->role == ROLE_FEATURE;
}

static Decimal shown_by(const CellCounts *counts)
{
    if (counts->only_point == counts->only_comma)
        return counts->only_point ? DECIMAL_POINT : DECIMAL_UNKNOWN;
    return counts->only_point > counts->only_comma ? DECIMAL_POINT : DECIMAL_COMMA;
}

/* Unknown unless all the columns that show a mark agree. */
static Decimal shown_by_all(const Sheet *sheet)
{
    bool shown[DECIMAL_COMMA + 1] = {false};
    for (size_t c = 0; c < sheet->width; c++)
        if (sheet->columns[c].type == TYPE_NUMBER)
            shown[shown_by(&sheet->columns[c].counts)] = true;
    if (shown[DECIMAL_POINT] == shown[DECIMAL_COMMA])
        return DECIMAL_UNKNOWN;
    return shown[DECIMAL_POINT] ? DECIMAL_POINT : DECIMAL_COMMA;
}

/* For a column whose every mark could also group thousands. */
static Decimal likely_decimal(const Sheet *sheet, const char *cell)
{
    bool has_point = strchr(cell, '.') != NULL;
    if (sheet->names && has_point)
        return DECIMAL_POINT;
    if (sheet->decimal)
        return sheet->decimal;
    if (has_point && sheet->delimiter != ';')
        return DECIMAL_POINT;
    const json_t *trained = sheet->schema ? sheet->schema->json : NULL;
    for (Decimal decimal = DECIMAL_POINT; decimal <= DECIMAL_COMMA; decimal++)
        if (g_strcmp0(member_text(trained, "decimal"), decimal_name(decimal)) == 0 &&
            g_strcmp0(member_text(trained, "delimiter"), delimiter_name(sheet->delimiter)) == 0)
            return decimal;
    return DECIMAL_UNKNOWN;
}

static bool settle_decimal(const Sheet *sheet, Column *column, Fault *fault)
{
    const Example *ambiguous = &column->counts.ambiguous;
    column->decimal = sheet->options.decimal ? sheet->options.decimal : shown_by(&column->counts);
    if (column->decimal || !ambiguous->text)
        return true;
    column->decimal = likely_decimal(sheet, ambiguous->text);
    if (column->decimal)
        return true;
    fault_set(fault, ERR_AMBIGUOUS_NUMBER, "%s may have three decimals, or be in the thousands",
              quote_string(ambiguous->text).text);
    fault_advise(fault, "Say decimal=point or decimal=comma.");
    return sheet_locate(sheet, ambiguous->line, column, fault);
}

static bool check_currency(const Sheet *sheet, const Column *column, Fault *fault)
{
    const Example *other = &column->counts.other_currency;
    if (!other->text || column->forced || sheet->schema)
        return true;
    fault_set(fault, ERR_MIXED_CURRENCIES, "%s is not in %s, unlike the amounts above it",
              quote_string(other->text).text, column->counts.currency);
    fault_advise(fault,
                 "Convert the amounts. To take them as they are, name the column in numbers=.");
    return sheet_locate(sheet, other->line, column, fault);
}

/* Reading a class "NA" as missing would drop its rows. In a feature, it would do no harm. */
static bool check_label(const Sheet *sheet, const Column *label, Fault *fault)
{
    const CellCounts *counts = &label->counts;
    if (!counts->na.text || counts->numbers || !counts->words || counts->initials < counts->words)
        return true;
    fault_set(fault, ERR_AMBIGUOUS_LABEL, "\"NA\" may be a missing label, or a class like %s",
              quote_string(counts->first_word.text).text);
    fault_advise(fault, "Say missing=NA or not_missing=NA.");
    return sheet_locate(sheet, counts->na.line, label, fault);
}

/* The first of the features that are dates with the fewest gaps. Mere times of day order nothing.
 */
static Column *likely_time(const Sheet *sheet)
{
    Column *time = NULL;
    for (size_t f = 0; f < sheet->features->len; f++) {
        Column *column = sheet->features->pdata[f];
        bool has_days =
            column->type == TYPE_DATE && (column->counts.numbers || column->counts.dates.has_days);
        if (has_days && (!time || column_missing(column) < column_missing(time)))
            time = column;
    }
    return time;
}

static bool check_time(const Column *time, Fault *fault)
{
    if (column_holds_dates(time) || time->counts.numbers > time->counts.words)
        return true;
    fault_set(fault, ERR_INVALID_PARAMETER, "the column %s holds neither dates nor numbers",
              quote_string(time->name).text);
    return fault_advise(fault, "Name another in time=, or write its cells as in 2024-01-31.");
}

static bool settle_roles(Sheet *sheet, Fault *fault)
{
    Column *label = sheet->label;
    if (label && (!check_label(sheet, label, fault) ||
                  (label->type == TYPE_NUMBER && !settle_decimal(sheet, label, fault)) ||
                  (!sheet->options.group && !sheet_find_group(sheet, fault))))
        return false;
    for (size_t c = 0; c < sheet->width; c++)
        settle_role(sheet, &sheet->columns[c]);
    if (!sheet->features->len)
        use_names(sheet);
    if (!sheet->options.time)
        sheet->time = likely_time(sheet);
    return !sheet->time || check_time(sheet->time, fault);
}

bool sheet_infer(Sheet *sheet, Fault *fault)
{
    Column *const end = sheet->columns + sheet->width;
    for (Column *column = sheet->columns; column < end; column++) {
        sheet->label = column->role == ROLE_LABEL ? column : sheet->label;
        sheet->weight = column->role == ROLE_WEIGHT ? column : sheet->weight;
        sheet->id = column->role == ROLE_ID ? column : sheet->id;
    }
    for (Column *column = sheet->columns; column < end; column++)
        if (!sheet->schema || column == sheet->label)
            settle_type(sheet, column);
    sheet->decimal = sheet->options.decimal ? sheet->options.decimal : shown_by_all(sheet);
    if (!sheet->schema && !settle_roles(sheet, fault))
        return false;
    for (Column *column = sheet->columns; column < end; column++) {
        if (is_read_as_numbers(sheet, column) &&
            !(settle_decimal(sheet, column, fault) && check_currency(sheet, column, fault)))
            return false;
        if (is_read_as_dates(sheet, column) && !settle_date_order(sheet, column, fault))
            return false;
    }
    return true;
}
