#include "core/data/table/total.h"

#include <math.h>
#include <string.h>

#define FOOTNOTE_LINES 10
#define FOOTNOTE_BYTES (64 << 10) /* in all */
#define FOOTNOTE_CELLS 2
#define EXACT 1e-9
#define ROUNDED 1e-3 /* the cells that were summed may have had more decimals than they show */
#define FAR_ABOVE 3  /* times the largest value: no steady growth ends in such a jump */
#define LEAST_ADDENDS 3
#define SURE_ADDENDS 10

static const char *const TOTALS[] = {"total", "totals", "total:", "grand total", "sum", NULL};
static const char *const STATISTICS[] = {"average", "avg", "mean",  "median", "min",
                                         "max",     "std", "stdev", "count",  NULL};

static const char *first_cell(const Record *record)
{
    const char *cell = record->cells;
    while (!*cell && cell + 1 < record->cells + record->size)
        cell++;
    return cell;
}

/* As in "North Total" and "Subtotal", but not "Totally". */
static bool mentions_total(const char *cell)
{
    size_t length = strlen("total");
    for (const char *at = cell; *at; at++)
        if ((*at == 't' || *at == 'T') && (at[1] == 'o' || at[1] == 'O') &&
            g_ascii_strncasecmp(at, "total", length) == 0 && !g_ascii_isalpha(at[length]))
            return true;
    return false;
}

/* A footnote is a cell or two of text, and leaves the rest of its line empty. */
static bool is_footnote(const Sheet *sheet, const Record *record)
{
    size_t filled = 0;
    const char *end = record->cells + record->size;
    for (const char *cell = record->cells; cell < end; cell += strlen(cell) + 1)
        if (*cell && ++filled > MIN(FOOTNOTE_CELLS, sheet->width - 1))
            return false;
    for (const char *cell = record->cells; cell < end; cell += strlen(cell) + 1)
        if (cell_is_number(cell))
            return false;
    return true;
}

/* Whether only footnotes and named statistics are left. */
static bool ends_table(const Sheet *sheet, CellGrid rest, const TotalsSeen *seen)
{
    Record record;
    for (size_t lines = 0; cell_grid_next(&rest, &record); lines++) {
        const char *first = first_cell(&record);
        bool named = !seen->word_is_a_value &&
                     (cell_is_one_of(first, TOTALS) || cell_is_one_of(first, STATISTICS));
        if (lines == FOOTNOTE_LINES || !(named || is_footnote(sheet, &record)))
            return false;
    }
    return true;
}

/* How the row's cells compare with their columns. */
typedef struct {
    size_t matches; /* numbers that are a sum or a mean, if only of one row */
    size_t sums;
    bool is_sure;  /* one sum is beyond chance */
    size_t others; /* numbers that are neither sum nor mean */
    size_t odd;    /* gaps where there were none, and words among numbers */
} TotalEvidence;

static bool is_near(double value, double due, double tolerance)
{
    return fabs(value - due) <= tolerance * fabs(due);
}

static double largest_of(const CellCounts *counts)
{
    return MAX(fabs(counts->least), fabs(counts->greatest));
}

static void compare_with_sums(TotalEvidence *evidence, const Column *column, const char *cell)
{
    const CellCounts *counts = &column->counts;
    double largest = largest_of(counts), value = 0;
    bool is_sum = false, is_sure = false, may_be = false;
    for (Decimal decimal = DECIMAL_POINT; decimal <= DECIMAL_COMMA; decimal++) {
        if (!column_number(column, cell, decimal, &value))
            continue;
        for (const Tally *tally = counts->tallies; tally < counts->tallies + TALLIES; tally++) {
            double sum = tally->sums[decimal];
            bool exact = fabs(value) > largest && is_near(value, sum, EXACT);
            bool far_above = fabs(value) > FAR_ABOVE * largest && is_near(value, sum, ROUNDED);
            is_sum |= (exact || far_above) && tally->nonzeros >= LEAST_ADDENDS;
            is_sure |= far_above && tally->nonzeros >= SURE_ADDENDS;
            may_be |= is_near(value, sum, ROUNDED) ||
                      (tally->count && is_near(value, sum / tally->count, 10 * ROUNDED));
        }
    }
    evidence->matches += may_be && value != 0;
    evidence->sums += is_sum;
    evidence->is_sure |= is_sure;
    evidence->others += !may_be;
}

static TotalEvidence gather_evidence(const Sheet *sheet, const SheetRow *row)
{
    TotalEvidence evidence = {0};
    for (size_t c = 0; c < sheet->width; c++) {
        const Column *column = &sheet->columns[c];
        const CellCounts *counts = &column->counts;
        const char *cell = row->cells[c];
        BareNumber bare;
        if (!*cell)
            evidence.odd += !counts->missing;
        else if (counts->numbers > counts->words &&
                 cell_is_number(without_unit(cell, column->unit, &bare)))
            compare_with_sums(&evidence, column, cell);
        else
            evidence.odd += !counts->words && !cell_is_missing(cell, &sheet->options.missing);
    }
    return evidence;
}

static bool is_last_total(TotalEvidence evidence)
{
    size_t signs = evidence.sums + (evidence.odd > 0);
    return evidence.is_sure || (signs >= 2 && evidence.sums >= evidence.others);
}

/* Among many rows some meet a sum by chance, so this takes more than the last row needs. */
static bool is_subtotal(TotalEvidence evidence, bool says_total)
{
    if (!says_total)
        return evidence.is_sure && evidence.odd && !evidence.others;
    return evidence.is_sure ||
           (!evidence.others && (evidence.odd ? evidence.matches : evidence.sums >= 2));
}

static bool has_first_gap(const Sheet *sheet, const SheetRow *row)
{
    for (size_t c = 0; c < sheet->width; c++)
        if (!*row->cells[c] && !sheet->columns[c].counts.missing)
            return true;
    return false;
}

static RowKind classify_row(const Sheet *sheet, const SheetRow *row, TotalsSeen *seen)
{
    const char *first = first_cell(&row->record);
    bool is_word = g_ascii_isalpha(*first);
    bool total = is_word && cell_is_one_of(first, TOTALS);
    bool statistic = is_word && cell_is_one_of(first, STATISTICS);
    bool says_total = total || mentions_total(first), fresh = !seen->word_is_a_value;
    bool last =
        row->rest.end - row->rest.at <= FOOTNOTE_BYTES && ends_table(sheet, row->rest, seen);
    bool suspect = last || says_total || seen->follows_summary || has_first_gap(sheet, row);
    TotalEvidence evidence =
        suspect && sheet->rows ? gather_evidence(sheet, row) : (TotalEvidence){0};

    bool agrees = evidence.matches && !evidence.others;
    bool averages = agrees && statistic && fresh && sheet->rows >= SURE_ADDENDS;
    if (last && sheet->rows &&
        ((total && !seen->total_is_a_value) || averages || is_last_total(evidence)))
        return ROW_FOOT;
    bool like_earlier = sheet->summaries->len && says_total && evidence.odd;
    bool continues = seen->follows_summary && agrees && (evidence.odd || (statistic && fresh));
    if (like_earlier || continues || is_subtotal(evidence, says_total))
        return last ? ROW_FOOT : ROW_SUMMARY;
    seen->total_is_a_value |= total;
    seen->word_is_a_value |= total || statistic;
    return ROW_DATA;
}

RowKind row_kind(Sheet *sheet, const SheetRow *row, TotalsSeen *seen)
{
    if (sheet->options.total == SETTING_TRUE && row->rest.at == row->rest.end)
        return ROW_FOOT;
    if (sheet->options.total == SETTING_FALSE || sheet->names)
        return ROW_DATA;
    RowKind kind = classify_row(sheet, row, seen);
    for (size_t c = 0; kind == ROW_DATA && seen->follows_summary && c < sheet->width; c++)
        sheet->columns[c].counts.tallies[TALLY_GROUP] = (Tally){0};
    seen->follows_summary = kind != ROW_DATA;
    return kind;
}

bool row_may_head_totals(const Sheet *sheet, const SheetRow *row)
{
    if (sheet->options.total == SETTING_FALSE || sheet->names)
        return false;
    bool says_total = mentions_total(first_cell(&row->record));
    for (size_t c = 0; c < sheet->width; c++) {
        const Column *column = &sheet->columns[c];
        const Tally *all = &column->counts.tallies[TALLY_ALL];
        double value;
        for (Decimal decimal = DECIMAL_POINT; decimal <= DECIMAL_COMMA; decimal++)
            if (all->nonzeros > LEAST_ADDENDS &&
                column_number(column, row->cells[c], decimal, &value) &&
                fabs(value) >= largest_of(&column->counts) &&
                (says_total || is_near(2 * value, all->sums[decimal], ROUNDED)))
                return true;
    }
    return false;
}

bool row_heads_totals(const Sheet *sheet, const SheetRow *row)
{
    TotalEvidence evidence = gather_evidence(sheet, row);
    const char *first = first_cell(&row->record);
    return (evidence.is_sure && !evidence.others) ||
           is_subtotal(evidence, cell_is_one_of(first, TOTALS) || mentions_total(first));
}
