#include "core/data/table/total.h"

#include <math.h>
#include <string.h>

#include "core/data/token.h"

#define FOOTNOTE_LINES 10
#define EXACT 1e-9
#define ROUNDED 1e-3 /* the cells that were summed may have had more decimals than they show */
#define TOWERING 3   /* times the largest value: no steady growth ends in such a jump */
#define LEAST_ADDENDS 3
#define SURE_ADDENDS 10

bool row_says_total(const SheetRow *row)
{
    static const char *const WORDS[] = {"total", "totals", "total:", "grand total", "sum"};
    const char *cell = row->record.cells;
    while (row->span && !*cell)
        cell++;
    for (size_t w = 0; row->span && !is_digit(*cell) && w < G_N_ELEMENTS(WORDS); w++)
        if (g_ascii_strcasecmp(cell, WORDS[w]) == 0)
            return true;
    return false;
}

/* A footnote is text, and fills only the first cell of its line. */
static bool only_footnotes(Grid rest)
{
    Record record;
    for (size_t lines = 0; grid_next(&rest, &record); lines++)
        if (lines == FOOTNOTE_LINES || record.size != strlen(record.cells) + record.count ||
            cell_is_number(record.cells))
            return false;
    return true;
}

/* How the row's cells compare with their columns. */
typedef struct {
    size_t sums;
    bool is_sure;  /* one sum is beyond chance */
    size_t others; /* numbers that are neither sum nor mean */
    size_t odd;    /* gaps where there were none, and words among numbers */
} Evidence;

static bool is_near(double value, double due, double tolerance)
{
    return fabs(value - due) <= tolerance * fabs(due);
}

static void weigh_number(Evidence *evidence, const Survey *survey, const char *cell)
{
    double largest = MAX(fabs(survey->least), fabs(survey->greatest)), value;
    bool is_sum = false, is_sure = false, may_be = false;
    for (Decimal decimal = DECIMAL_POINT; decimal <= DECIMAL_COMMA; decimal++) {
        if (!cell_number(cell, decimal, &value))
            continue;
        double sum = survey->sums[decimal];
        is_sum |= fabs(value) > largest && is_near(value, sum, EXACT);
        is_sure |= fabs(value) > TOWERING * largest && is_near(value, sum, ROUNDED);
        may_be |=
            is_near(value, sum, ROUNDED) || is_near(value, sum / survey->numbers, 10 * ROUNDED);
    }
    evidence->sums += (is_sum || is_sure) && survey->nonzeros >= LEAST_ADDENDS;
    evidence->is_sure |= is_sure && survey->nonzeros >= SURE_ADDENDS;
    evidence->others += !may_be;
}

static bool holds_sums(const Sheet *sheet, const SheetRow *row)
{
    Evidence evidence = {0};
    for (size_t c = 0; c < sheet->width; c++) {
        const Survey *survey = &sheet->columns[c].survey;
        const char *cell = row->cells[c];
        if (!*cell)
            evidence.odd += !survey->missing;
        else if (survey->numbers > survey->words && cell_is_number(cell))
            weigh_number(&evidence, survey, cell);
        else
            evidence.odd += !survey->words && !cell_is_missing(cell, &sheet->options.missing);
    }
    size_t signs = evidence.sums + (evidence.odd > 0);
    return evidence.is_sure || (signs >= 2 && evidence.sums >= evidence.others);
}

bool row_is_total(const Sheet *sheet, const SheetRow *row, bool said_above)
{
    Truth told = sheet->options.total;
    if (told != TRUTH_UNKNOWN)
        return told == TRUTH_TRUE && row->rest.at == row->rest.end;
    return !sheet->names && sheet->rows && only_footnotes(row->rest) &&
           ((row_says_total(row) && !said_above) || holds_sums(sheet, row));
}
