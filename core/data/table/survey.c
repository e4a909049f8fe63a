/* A first pass over the rows, which counts what each column holds. */
#include "core/data/table/sheet.h"

#include <math.h>
#include <string.h>

static void note_example(Example *example, const char *cell, uint64_t line)
{
    if (!example->text)
        *example = (Example){cell, line};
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
        note_example(&survey->ambiguous, cell, line);

    double value = point ? with_point : with_comma;
    if (survey->numbers == 0)
        survey->first_number = value;
    survey->skips |= value != survey->first_number + (double)survey->numbers;
    survey->fractions += value != trunc(value);
    survey->codes += cell_is_code(cell);
    survey->numbers++;
    return true;
}

static void count_word(Survey *survey, const char *cell, uint64_t line)
{
    note_example(&survey->first_word, cell, line);
    if (survey->dates == survey->words)
        survey->dates += cell_is_date(cell);
    survey->phrases += strchr(cell, ' ') != NULL;
    survey->initials += g_ascii_isupper(cell[0]) && g_ascii_isupper(cell[1]) && !cell[2];
    survey->word_bytes += strlen(cell);
    survey->words++;
}

/* Plain numbers stay out of the dictionary until the column looks like something else. */
static void count_distinct(Sheet *sheet, Column *column, const char *cell, bool is_word)
{
    Survey *survey = &column->survey;
    if (survey->overflowed || !(column->dictionary || is_word || survey->codes))
        return;
    size_t before = sheet->entries;
    survey->overflowed = column_add_text(sheet, column, cell) == DICTIONARY_ABSENT;
    survey->distinct_words += is_word && sheet->entries > before;
}

static void count_cell(Sheet *sheet, Column *column, const char *cell, uint64_t line)
{
    Survey *survey = &column->survey;
    if (cell_is_missing(cell, &sheet->options.missing)) {
        survey->missing++;
        if (cell_is_unsettled_na(cell, &sheet->options.missing))
            note_example(&survey->na, cell, line);
    } else if (cell_is_missing_number(cell, &sheet->options.missing)) {
        survey->missing_if_numbers++;
    } else {
        bool is_word = !count_number(survey, cell, line);
        if (is_word)
            count_word(survey, cell, line);
        if (!sheet->schema && column->type != TYPE_NUMBER && column->type != TYPE_IDENTIFIER)
            count_distinct(sheet, column, cell, is_word);
    }
}

static bool refuse_length(const Sheet *sheet, const Record *record, Fault *fault)
{
    fault_set(fault, FAULT_MALFORMED, "ragged_rows",
              "the table has %zu columns, and this row has %zu", sheet->width, record->count);
    fault_advise(fault,
                 "Mend the row, quoting any cell that holds a %s, or leave such rows out "
                 "with bad_rows=drop.",
                 delimiter_name(sheet->delimiter));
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

static void find_empty_line(Sheet *sheet)
{
    Grid rows = sheet->body;
    Record record;
    uint64_t due = sheet->header.cells ? line_after(&sheet->header) : 0;
    for (; !sheet->empty_line && grid_next(&rows, &record); due = line_after(&record))
        if (due && record.line > due)
            sheet->empty_line = due;
}

bool sheet_survey(Sheet *sheet, Fault *fault)
{
    for (Column *column = sheet->columns; column < sheet->columns + sheet->width; column++)
        if (!sheet->schema && (column->type == TYPE_CATEGORY || column_is_named_as_id(column)))
            column->dictionary = dictionary_new(sheet->options.keep_case);

    if (sheet->schema)
        find_empty_line(sheet);

    g_autofree const char **cells = g_new(const char *, sheet->width);
    Grid rows = sheet->body;
    Record record;
    for (bool fits; sheet_next_row(sheet, &rows, &record, cells, &fits);) {
        if (!fits && !sheet->options.drop_bad_rows)
            return refuse_length(sheet, &record, fault);
        sheet->misshapen += !fits;
        sheet->rows += fits;
        for (size_t c = 0; fits && c < sheet->width; c++)
            count_cell(sheet, &sheet->columns[c], cells[c], record.line);
    }
    if (sheet->entries >= TABLE_MAX_ENTRIES)
        return fault_set(fault, FAULT_LIMIT, "too_many_categories",
                         "the table is past the limit of %d distinct texts", TABLE_MAX_ENTRIES);
    return sheet->rows || refuse_no_rows(sheet, fault);
}
