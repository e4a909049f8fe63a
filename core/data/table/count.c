/* A first pass over the rows, which counts what each column holds. */
#include "core/data/table/sheet.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "core/base/warning.h"
#include "core/data/table/dates.h"
#include "core/data/table/prose.h"
#include "core/data/table/total.h"

#define LINES_SHOWN 12

static void note_example(Example *example, const char *cell, uint64_t line)
{
    if (!example->text)
        *example = (Example){cell, line};
}

/* A number with a comma is harder to settle than one with a point, so it is the one to keep. */
static void note_ambiguous(CellCounts *counts, const char *cell, uint64_t line)
{
    const char *noted = counts->ambiguous.text;
    if (!noted || (strchr(cell, ',') && !strchr(noted, ',')))
        counts->ambiguous = (Example){cell, line};
}

static void note_currency(CellCounts *counts, const char *cell, const char *written, uint64_t line)
{
    const char *currency = cell_currency(cell);
    if (!counts->currency)
        counts->currency = currency;
    else if (currency && !g_str_equal(currency, counts->currency))
        note_example(&counts->other_currency, written, line);
}

static bool count_number(Column *column, const char *written, uint64_t line)
{
    CellCounts *counts = &column->counts;
    BareNumber bare;
    const char *cell = column->unit ? without_unit(written, column->unit, &bare) : written;
    double with_point = 0, with_comma = 0;
    bool point = cell_number(cell, DECIMAL_POINT, &with_point);
    bool marked = strpbrk(cell, ".,") != NULL;
    bool comma = marked ? cell_number(cell, DECIMAL_COMMA, &with_comma) : point;
    if (!point && !comma)
        return false;
    counts->only_point += !comma;
    counts->only_comma += !point;
    if (point && comma && marked)
        note_ambiguous(counts, written, line);

    double value = point ? with_point : with_comma;
    counts->least = counts->numbers ? MIN(counts->least, value) : value;
    counts->greatest = counts->numbers ? MAX(counts->greatest, value) : value;
    for (Tally *tally = counts->tallies; tally < counts->tallies + TALLIES; tally++) {
        tally->sums[DECIMAL_POINT] += value;
        tally->sums[DECIMAL_COMMA] += comma && marked ? with_comma : value;
        tally->count++;
        tally->nonzeros += value != 0;
    }
    note_currency(counts, cell, written, line);
    counts->fractions += value != trunc(value);
    counts->codes += cell_is_code(cell);
    if (counts->dates.count >= counts->numbers && !marked) /* all so far are like 20240105 */
        count_date(&counts->dates, written, line);
    counts->numbers++;
    return true;
}

static void note_distinct(const char **first_words, size_t last, const char *word)
{
    for (size_t k = 0; !first_words[last]; k++) {
        if (!first_words[k])
            first_words[k] = word;
        if (g_ascii_strcasecmp(first_words[k], word) == 0)
            return;
    }
}

static void note_unit(CellCounts *counts, const char *cell)
{
    const char *unit = cell_unit(cell), *noted = counts->unit;
    if (!unit || (noted && !units_equal(unit, noted)))
        counts->unit = NULL;
    else if (!noted || strcmp(unit, noted) > 0) /* so that the order of the rows does not matter */
        counts->unit = unit;
    note_distinct(counts->first_amounts, FEW_CLASSES, cell);
}

static void count_word(CellCounts *counts, const char *cell, uint64_t line)
{
    note_example(&counts->first_word, cell, line);
    note_distinct(counts->first_words, STRAY_WORDS, cell);
    if (counts->unit || !counts->words)
        note_unit(counts, cell);
    count_date(&counts->dates, cell, line);
    count_prose(counts, cell);
    counts->initials += g_ascii_isupper(cell[0]) && g_ascii_isupper(cell[1]) && !cell[2];
    counts->word_bytes += strlen(cell);
    counts->words++;
}

static void count_cell(const Sheet *sheet, Column *column, const char *cell, uint64_t line)
{
    CellCounts *counts = &column->counts;
    if (cell_is_missing(cell, &sheet->options.missing)) {
        counts->missing++;
        if (cell_is_unsettled_na(cell, &sheet->options.missing))
            note_example(&counts->na, cell, line);
    } else if (cell_is_missing_number(cell, &sheet->options.missing)) {
        counts->missing_if_numbers++;
    } else if (!count_number(column, cell, line)) {
        count_word(counts, cell, line);
    }
}

static bool refuse_length(const Sheet *sheet, const Record *record, Fault *fault)
{
    fault_set(fault, ERR_RAGGED_ROWS, "the table has %zu columns, and this row has %zu",
              sheet->usual_cells, record->count);
    fault_advise(fault,
                 "Mend the row, quoting any cell that holds a %s, or leave such rows out "
                 "with bad_rows=drop.",
                 delimiter_name(sheet->delimiter));
    return sheet_locate(sheet, record->line, NULL, fault);
}

static bool refuse_no_rows(const Sheet *sheet, Fault *fault)
{
    if (sheet->ragged)
        return fault_set(fault, ERR_NO_ROWS, "every row has the wrong length");
    fault_set(fault, ERR_NO_ROWS, "the table has no rows below its header");
    return fault_advise(fault, "If that line is data, say header=false. If it is the whole file, "
                               "curl -d has removed the line breaks: use --data-binary.");
}

/* The line after a record, which has more than one if a cell holds a line break. */
static uint64_t line_after(const Record *record)
{
    uint64_t line = record->line + 1;
    for (size_t b = 0; b < record->size; b++)
        line += record->cells[b] == '\n';
    return line;
}

typedef struct {
    Sheet *sheet;
    uint64_t next_line; /* where a row is due, or 0 */
    TotalsSeen seen;
    RowKind kind; /* of the last row */
} RowCounter;

static void note_empty_line(RowCounter *counter, const Record *record)
{
    if (counter->next_line && record->line > counter->next_line)
        counter->sheet->empty_line = counter->next_line;
    counter->next_line = line_after(record);
}

static bool count_row(void *context, const SheetRow *row, Fault *fault)
{
    RowCounter *counter = context;
    Sheet *sheet = counter->sheet;
    if (counter->kind != ROW_FOOT)
        counter->kind = row_kind(sheet, row, &counter->seen);
    if (counter->kind != ROW_DATA) {
        g_array_append_val(sheet->summaries, row->record.line);
        counter->next_line = line_after(&row->record);
        return true;
    }
    if (sheet->schema && !sheet->empty_line)
        note_empty_line(counter, &row->record);
    if (!row->fits) {
        sheet->ragged++;
        return sheet->options.drop_bad_rows || refuse_length(sheet, &row->record, fault);
    }
    sheet->rows++;
    for (size_t c = 0; c < sheet->width; c++)
        count_cell(sheet, &sheet->columns[c], row->cells[c], row->record.line);
    return true;
}

/* Starts afresh. `top` is the first row if that is taken for a total, or else NULL. */
static bool count_rows(Sheet *sheet, const Record *top, Fault *fault)
{
    for (size_t c = 0; c < sheet->width; c++)
        sheet->columns[c].counts = (CellCounts){0};
    sheet->rows = sheet->ragged = sheet->empty_line = 0;
    g_array_set_size(sheet->summaries, 0);
    if (top)
        g_array_append_val(sheet->summaries, top->line);
    const Record *above = top ? top : &sheet->header;
    RowCounter counter = {sheet, .next_line = above->cells ? line_after(above) : 0};
    return sheet_visit_rows(sheet, count_row, &counter, fault);
}

/* Returns whether any column has a unit. Beside a bare 500, "5k" would not be 5. */
static bool adopt_units(Sheet *sheet)
{
    bool any = false;
    for (Column *column = sheet->columns; column < sheet->columns + sheet->width; column++) {
        const CellCounts *counts = &column->counts;
        bool classes = column->role == ROLE_LABEL && !counts->first_amounts[FEW_CLASSES];
        bool fits =
            column->type == TYPE_UNKNOWN && !classes && !counts->tallies[TALLY_ALL].nonzeros;
        column->unit = fits || column->type == TYPE_NUMBER ? counts->unit : NULL;
        any |= column->unit != NULL;
    }
    return any;
}

static bool count_without_top_total(Sheet *sheet, Fault *fault)
{
    g_autofree const char **cells = g_new(const char *, sheet->width);
    SheetRow top = {.cells = cells, .rest = sheet->body};
    if (!cell_grid_next(&top.rest, &top.record))
        return true;
    record_split(&top.record, cells, sheet->width);
    if (!row_may_head_totals(sheet, &top))
        return true;
    return count_rows(sheet, &top.record, fault) &&
           (row_heads_totals(sheet, &top) || count_rows(sheet, NULL, fault));
}

static void warn_of_summaries(const Sheet *sheet)
{
    size_t count = sheet->summaries->len;
    g_autoptr(GString) lines = g_string_new(NULL);
    for (size_t s = 0; s < MIN(count, LINES_SHOWN); s++)
        g_string_append_printf(lines, "%s%" PRIu64, s ? ", " : "",
                               g_array_index(sheet->summaries, uint64_t, s));
    if (count > LINES_SHOWN)
        g_string_append_printf(lines, " and %zu more", count - LINES_SHOWN);
    if (count)
        warning_add(sheet->warnings, WARN_SKIPPED_LINES,
                    count == 1 ? "line %s is a total, and was left out"
                               : "lines %s are totals or footnotes, and were left out",
                    lines->str);
}

bool sheet_count(Sheet *sheet, Fault *fault)
{
    if (!count_rows(sheet, NULL, fault) ||
        (!sheet->schema && adopt_units(sheet) && !count_rows(sheet, NULL, fault)) ||
        !count_without_top_total(sheet, fault))
        return false;
    warn_of_summaries(sheet);
    return sheet->rows || refuse_no_rows(sheet, fault);
}
