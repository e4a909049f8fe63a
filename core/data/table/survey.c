/* A first pass over the rows, which counts what each column holds. */
#include "core/data/table/sheet.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "core/data/table/total.h"
#include "core/data/warning.h"

static void note_example(Example *example, const char *cell, uint64_t line)
{
    if (!example->text)
        *example = (Example){cell, line};
}

/* One with a comma is the harder to settle, so it stands for the column. */
static void note_ambiguous(Survey *survey, const char *cell, uint64_t line)
{
    const char *noted = survey->ambiguous.text;
    if (!noted || (strchr(cell, ',') && !strchr(noted, ',')))
        survey->ambiguous = (Example){cell, line};
}

static void note_currency(Survey *survey, const char *cell, uint64_t line)
{
    const char *currency = cell_currency(cell);
    if (!survey->currency)
        survey->currency = currency;
    else if (currency && !g_str_equal(currency, survey->currency))
        note_example(&survey->other_currency, cell, line);
}

static bool count_number(Survey *survey, const char *cell, uint64_t line)
{
    double with_point = 0, with_comma = 0;
    bool point = cell_number(cell, DECIMAL_POINT, &with_point);
    bool marked = strpbrk(cell, ".,") != NULL;
    bool comma = marked ? cell_number(cell, DECIMAL_COMMA, &with_comma) : point;
    if (!point && !comma)
        return false;
    survey->only_point += !comma;
    survey->only_comma += !point;
    if (point && comma && marked)
        note_ambiguous(survey, cell, line);

    double value = point ? with_point : with_comma;
    survey->least = survey->numbers ? MIN(survey->least, value) : value;
    survey->greatest = survey->numbers ? MAX(survey->greatest, value) : value;
    survey->sums[DECIMAL_POINT] += value;
    survey->sums[DECIMAL_COMMA] += comma && marked ? with_comma : value;
    survey->nonzeros += value != 0;
    note_currency(survey, cell, line);
    survey->fractions += value != trunc(value);
    survey->codes += cell_is_code(cell);
    survey->numbers++;
    return true;
}

static void note_kind(Survey *survey, const char *word)
{
    for (size_t k = 0; !survey->kinds[STRAY_WORDS]; k++) {
        if (!survey->kinds[k])
            survey->kinds[k] = word;
        if (g_ascii_strcasecmp(survey->kinds[k], word) == 0)
            return;
    }
}

static void count_word(Survey *survey, const char *cell, uint64_t line)
{
    note_example(&survey->first_word, cell, line);
    note_kind(survey, cell);
    if (survey->dates == survey->words)
        survey->dates += cell_is_date(cell);
    survey->phrases += strchr(cell, ' ') != NULL;
    survey->initials += g_ascii_isupper(cell[0]) && g_ascii_isupper(cell[1]) && !cell[2];
    survey->word_bytes += strlen(cell);
    survey->words++;
}

static void count_cell(const Sheet *sheet, Survey *survey, const char *cell, uint64_t line)
{
    if (cell_is_missing(cell, &sheet->options.missing)) {
        survey->missing++;
        if (cell_is_unsettled_na(cell, &sheet->options.missing))
            note_example(&survey->na, cell, line);
    } else if (cell_is_missing_number(cell, &sheet->options.missing)) {
        survey->missing_if_numbers++;
    } else if (!count_number(survey, cell, line)) {
        count_word(survey, cell, line);
    }
}

static bool refuse_length(const Sheet *sheet, const Record *record, Fault *fault)
{
    fault_set(fault, FAULT_MALFORMED, "ragged_rows",
              "the table has %zu columns, and this row has %zu", sheet->usual_cells, record->count);
    fault_advise(fault, "Mend the row, quoting any cell that holds a %s%s.",
                 delimiter_name(sheet->delimiter),
                 sheet->schema ? "" : ", or leave such rows out with bad_rows=drop");
    return sheet_locate(sheet, record->line, NULL, fault);
}

static bool refuse_no_rows(const Sheet *sheet, Fault *fault)
{
    fault_set(fault, FAULT_MALFORMED, "no_rows", "the table has no rows below its header");
    if (sheet->misshapen)
        return fault_set(fault, FAULT_MALFORMED, "no_rows", "every row has the wrong length");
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
    uint64_t next_line;    /* where a row is due, or 0 */
    bool total_is_a_value; /* an earlier row starts with such a word */
    const char *total;     /* where it starts in the grid, or NULL */
} Surveyor;

static void note_empty_line(Surveyor *surveyor, const Record *record)
{
    if (surveyor->next_line && record->line > surveyor->next_line)
        surveyor->sheet->empty_line = surveyor->next_line;
    surveyor->next_line = line_after(record);
}

static bool count_row(void *context, const SheetRow *row, Fault *fault)
{
    Surveyor *surveyor = context;
    Sheet *sheet = surveyor->sheet;
    if (surveyor->total)
        return true;
    if (row_is_total(sheet, row, surveyor->total_is_a_value)) {
        surveyor->total = row->start;
        warning_add(sheet->warnings, "skipped_lines",
                    "line %" PRIu64 " is a total, and was left out", row->record.line);
        return true;
    }
    surveyor->total_is_a_value |= row_says_total(row);
    if (sheet->schema && !sheet->empty_line)
        note_empty_line(surveyor, &row->record);
    if (!row->fits) {
        sheet->misshapen++;
        return sheet->options.drop_bad_rows || refuse_length(sheet, &row->record, fault);
    }
    sheet->rows++;
    for (size_t c = 0; c < sheet->width; c++)
        count_cell(sheet, &sheet->columns[c].survey, row->cells[c], row->record.line);
    return true;
}

bool sheet_survey(Sheet *sheet, Fault *fault)
{
    Surveyor surveyor = {sheet, .next_line = sheet->header.cells ? line_after(&sheet->header) : 0};
    if (!sheet_visit_rows(sheet, count_row, &surveyor, fault))
        return false;
    if (surveyor.total)
        sheet->body.end = surveyor.total;
    return sheet->rows || refuse_no_rows(sheet, fault);
}
