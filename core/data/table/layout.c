/* Finds the table among a file's records: a title may stand above it, and notes beside it. */
#include "core/data/table/sheet.h"

#include <inttypes.h>
#include <string.h>

#include "core/base/compare.h"
#include "core/base/warning.h"
#include "core/data/diagnostic.h"

#define SAMPLE_RECORDS 200
#define TITLE_RECORDS 20
#define NUMBERED_COLUMNS 4 /* so many cells 0, 1, 2 ... are pandas's header */

typedef struct {
    CellGrid from; /* this record onwards */
    Record record;
    size_t span;
    size_t filled;
} SampledRecord;

typedef struct {
    SampledRecord records[SAMPLE_RECORDS];
    size_t count;
    size_t cells; /* of a usual row */
    size_t span;  /* up to the last of them that is not nearly always empty */
} RecordSample;

static const char *next_cell(const char *cell)
{
    return cell + strlen(cell) + 1;
}

static size_t usual_count(const RecordSample *sample)
{
    size_t usual = 0, most_votes = 0;
    for (size_t a = 0; a < sample->count; a++) {
        size_t count = sample->records[a].record.count, votes = 0;
        for (size_t b = 0; b < sample->count; b++)
            votes += sample->records[b].record.count == count;
        if (count > 1 && (votes > most_votes || (votes == most_votes && count > usual))) {
            usual = count;
            most_votes = votes;
        }
    }
    return MAX(usual, 1);
}

static int compare_descending(const void *a, const void *b)
{
    return COMPARE(*(const size_t *)b, *(const size_t *)a);
}

static size_t usual_span(const RecordSample *sample)
{
    size_t spans[SAMPLE_RECORDS] = {0}, count = 0;
    for (size_t r = 0; r < sample->count; r++)
        if (sample->records[r].record.count == sample->cells)
            spans[count++] = sample->records[r].span;
    qsort(spans, count, sizeof *spans, compare_descending);
    return spans[count / NEARLY_EMPTY];
}

static void take_sample(RecordSample *sample, CellGrid grid)
{
    for (; sample->count < SAMPLE_RECORDS; sample->count++) {
        SampledRecord *next = &sample->records[sample->count];
        next->from = grid;
        if (!cell_grid_next(&grid, &next->record))
            break;
        next->span = record_split(&next->record, NULL, 0);
        const char *cell = next->record.cells;
        for (size_t c = 0; c < next->span; c++, cell = next_cell(cell))
            next->filled += *cell != '\0';
    }
    sample->cells = usual_count(sample);
    sample->span = usual_span(sample);
}

/* Whether it fills the table's width. A header may lack the first name. */
static bool is_wide(const RecordSample *sample, const SampledRecord *candidate)
{
    bool lacks_first = !*candidate->record.cells && candidate->filled + 1 == sample->span;
    return candidate->record.count >= sample->span &&
           (2 * candidate->filled > sample->span || lacks_first);
}

static size_t first_wide_record(const RecordSample *sample)
{
    for (size_t r = 0; r < MIN(sample->count, TITLE_RECORDS); r++)
        if (is_wide(sample, &sample->records[r]))
            return r;
    return 0;
}

/* How a record's cells compare with those below them. */
typedef struct {
    size_t words_over_numbers;
    size_t numbers;
    size_t numbered; /* cells that are their own place, from 0 */
    size_t repeated; /* words that appear again below */
    size_t known;    /* names that the options or the schema use */
} HeaderEvidence;

static Dictionary *known_names(const Sheet *sheet)
{
    Dictionary *names = dictionary_new(false);
    if (sheet->options.label)
        dictionary_add(names, sheet->options.label, SIZE_MAX);
    for (size_t f = 0; sheet->schema && f < sheet->schema->count; f++)
        if (!cell_is_number(
                sheet->schema->features[f].name)) /* or the cell "²" would name column 2 */
            dictionary_add(names, sheet->schema->features[f].name, SIZE_MAX);
    return names;
}

static HeaderEvidence gather_evidence(const Sheet *sheet, const RecordSample *sample, size_t top)
{
    size_t width = sample->records[top].span;
    g_autofree const char **names = g_new(const char *, width),
                          **cells = g_new(const char *, width);
    g_autofree int *lead = g_new0(int, width); /* how many more numbers than words */
    HeaderEvidence evidence = {0};
    record_split(&sample->records[top].record, names, width);
    for (size_t r = top + 1; r < sample->count; r++) {
        if (records_equal(&sample->records[r].record, &sample->records[top].record))
            continue;
        record_split(&sample->records[r].record, cells, width);
        for (size_t c = 0; c < width; c++) {
            if (cell_is_missing(cells[c], &sheet->options.missing))
                continue;
            lead[c] += cell_is_number(cells[c]) ? 1 : -1;
            evidence.repeated += g_str_equal(cells[c], names[c]);
        }
    }

    g_autoptr(Dictionary) known = known_names(sheet);
    for (size_t c = 0; c < width; c++) {
        double value;
        if (cell_is_number(names[c])) {
            evidence.numbers++;
            evidence.numbered += cell_number(names[c], DECIMAL_POINT, &value) &&
                                 value == (double)c - (*names[0] == '\0');
        } else if (!cell_is_missing(names[c], &sheet->options.missing) &&
                   !cell_is_missing_number(names[c], &sheet->options.missing)) {
            evidence.words_over_numbers += lead[c] > 0;
            evidence.known += dictionary_find(known, names[c]) != DICTIONARY_ABSENT;
        }
    }
    return evidence;
}

/* Whether a record is more surely a header than one above it, which is then a title. */
static bool is_better_header(const Sheet *sheet, const RecordSample *sample, size_t lower,
                             size_t upper)
{
    const SampledRecord *below = &sample->records[lower], *above = &sample->records[upper];
    HeaderEvidence theirs = gather_evidence(sheet, sample, upper),
                   own = gather_evidence(sheet, sample, lower);
    if (own.repeated || own.numbers > own.words_over_numbers)
        return false;
    if (own.known != theirs.known)
        return own.known > theirs.known;
    return below->filled > above->filled &&
           (own.words_over_numbers || (!own.known && above->span < sample->span));
}

/* A title may be nearly as wide as the table, so the header is sought down to the next full row. */
static size_t first_record(const Sheet *sheet, const RecordSample *sample)
{
    if (sheet->options.has_skip_lines)
        return 0;
    size_t top = first_wide_record(sample);
    for (size_t r = top + 1; r + 1 < MIN(sample->count, TITLE_RECORDS); r++) {
        const SampledRecord *next = &sample->records[r];
        if (!is_wide(sample, next))
            continue;
        if (sheet->options.header != SETTING_FALSE && is_better_header(sheet, sample, r, top))
            top = r;
        if (next->filled >= sample->span)
            break;
    }
    return top;
}

static bool decide_header(const Sheet *sheet, const RecordSample *sample, size_t top, bool *header,
                          Fault *fault)
{
    *header = sheet->options.header == SETTING_TRUE;
    if (sheet->options.header != SETTING_AUTO)
        return true;
    HeaderEvidence evidence = gather_evidence(sheet, sample, top);
    bool counts = evidence.numbered >= 2 && evidence.numbered == evidence.numbers;
    bool numbered =
        counts && (evidence.numbered >= NUMBERED_COLUMNS || !*sample->records[top].record.cells);
    size_t words = evidence.words_over_numbers;
    if (evidence.known || numbered || (words && (counts || words >= evidence.numbers))) {
        *header = true;
        return true;
    }
    if (words || (counts && (evidence.numbered > 2 || !evidence.repeated))) {
        fault_set(fault, ERR_AMBIGUOUS_HEADER,
                  "this row's numbers may be the columns' names, or data");
        fault_advise(fault, "Say header=true or header=false.");
        return sheet_locate(sheet, sample->records[top].record.line, NULL, fault);
    }
    *header = !evidence.numbers && !evidence.repeated && !(sheet->schema && sample->count == 1);
    return true;
}

/* Above rows without a header, only a lone word or a comment is a title. */
static bool is_title(const SampledRecord *candidate)
{
    const char *first = candidate->record.cells;
    return *first == '#' || (candidate->filled == 1 && *first && !cell_is_number(first));
}

/* R writes no name above its row names. */
static bool check_header_length(const Sheet *sheet, const RecordSample *sample, size_t top,
                                Fault *fault)
{
    if (top != 1 || sheet->options.header == SETTING_FALSE)
        return true;
    const SampledRecord *above = &sample->records[0];
    if (above->filled < 2 || above->filled + 1 != sample->span ||
        above->record.count != above->filled || is_title(above) ||
        cell_is_number(above->record.cells) ||
        gather_evidence(sheet, sample, top).words_over_numbers)
        return true;
    fault_set(fault, ERR_RAGGED_ROWS, "the header has %zu names, and the rows %zu cells",
              above->filled, sample->span);
    fault_advise(fault, "Name every column (in R, use write.csv), and quote any decimal commas.");
    return sheet_locate(sheet, above->record.line, NULL, fault);
}

static bool find_table(Sheet *sheet, const RecordSample *sample, Fault *fault)
{
    size_t top = first_record(sheet, sample);
    bool header;
    if (!check_header_length(sheet, sample, top, fault) ||
        !decide_header(sheet, sample, top, &header, fault))
        return false;
    while (!header && top > 0 && !is_title(&sample->records[top - 1]))
        top--;
    const SampledRecord *first = &sample->records[top];
    if (top > 0)
        warning_add(sheet->warnings, WARN_SKIPPED_LINES,
                    "the table starts on line %" PRIu64 ", and what is above it was left out",
                    first->record.line);

    sheet->body = first->from;
    sheet->width = sheet->least_cells = MAX(sample->span, header ? first->span : 0);
    sheet->usual_cells = MAX(sample->cells, header ? first->record.count : 0);
    if (header)
        cell_grid_next(&sheet->body, &sheet->header);
    return true;
}

/* A spreadsheet pads every row out to its furthest note, which may be anywhere. */
static bool widen_to_notes(void *context, const SheetRow *row, Fault *fault G_GNUC_UNUSED)
{
    size_t *width = context;
    if (row->fits)
        *width = MAX(*width, row->span);
    return true;
}

static bool lay_out_text(Sheet *sheet, CellGrid grid, Fault *fault)
{
    g_autofree RecordSample *sample = g_new0(RecordSample, 1);
    take_sample(sample, grid);
    if (!find_table(sheet, sample, fault))
        return false;
    size_t width = sheet->width;
    if (sheet->usual_cells > width && !sheet_visit_rows(sheet, widen_to_notes, &width, fault))
        return false;
    sheet->width = width;
    return true;
}

static bool skip_lines(const Sheet *sheet, CellGrid *grid, Fault *fault)
{
    uint64_t lines = sheet->options.skip_lines;
    if (lines && sheet->names)
        return fault_set(fault, ERR_UNUSED_PARAMETER,
                         "skip_lines applies only to CSV, and the data is JSON");
    Record record;
    for (CellGrid rest = *grid; lines && cell_grid_next(&rest, &record) && record.line <= lines;)
        *grid = rest;
    if (grid->at != grid->end)
        return true;
    return fault_set(fault, ERR_NO_ROWS, "the dataset has no rows%s",
                     lines ? " below the lines to skip" : "");
}

bool sheet_lay_out(Sheet *sheet, CellGrid grid, Fault *fault)
{
    if (!skip_lines(sheet, &grid, fault))
        return false;
    if (sheet->names) {
        sheet->body = grid;
        sheet->width = sheet->least_cells = json_array_size(sheet->names);
    } else if (!lay_out_text(sheet, grid, fault)) {
        return false;
    }
    sheet_name_columns(sheet);
    return true;
}
