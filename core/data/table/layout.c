/* Finds the table among a file's records: a title may stand above it, and a total below. */
#include "core/data/table/sheet.h"

#include <inttypes.h>
#include <string.h>

#include "core/data/complaint.h"
#include "core/data/token.h"
#include "core/data/warning.h"

#define SAMPLE_RECORDS 200
#define TITLE_RECORDS 20
#define NUMBERED_COLUMNS 4 /* so many cells 0, 1, 2 ... are pandas's header */

typedef struct {
    Grid from; /* this record onwards */
    Record record;
    size_t span;
    size_t filled;
} Sampled;

typedef struct {
    Sampled records[SAMPLE_RECORDS];
    size_t count;
    size_t span; /* of a usual row */
} Sample;

static const char *next_cell(const char *cell)
{
    return cell + strlen(cell) + 1;
}

static size_t usual_count(const Sample *sample)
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

static void take_sample(Sample *sample, Grid grid)
{
    for (; sample->count < SAMPLE_RECORDS; sample->count++) {
        Sampled *next = &sample->records[sample->count];
        next->from = grid;
        if (!grid_next(&grid, &next->record))
            break;
        next->span = record_split(&next->record, NULL, 0);
        const char *cell = next->record.cells;
        for (size_t c = 0; c < next->span; c++, cell = next_cell(cell))
            next->filled += *cell != '\0';
    }
    size_t usual = usual_count(sample);
    for (size_t r = 0; r < sample->count; r++)
        if (sample->records[r].record.count == usual)
            sample->span = MAX(sample->span, sample->records[r].span);
}

/* The first record that fills the table's width. A header may lack the first name. */
static size_t first_wide_record(const Sample *sample)
{
    for (size_t r = 0; r < MIN(sample->count, TITLE_RECORDS); r++) {
        const Sampled *next = &sample->records[r];
        bool lacks_first = !*next->record.cells && next->filled + 1 == sample->span;
        if (next->record.count >= sample->span && (2 * next->filled > sample->span || lacks_first))
            return r;
    }
    return 0;
}

static bool is_number(const char *cell)
{
    double value;
    return cell_number(cell, DECIMAL_POINT, &value) || cell_number(cell, DECIMAL_COMMA, &value);
}

/* How a record's cells compare with those below them. */
typedef struct {
    size_t words_over_numbers;
    size_t numbers;
    size_t numbered; /* cells that are their own place, from 0 */
    size_t repeated; /* words that appear again below */
    size_t known;    /* names that the options or the schema use */
} Evidence;

static Dictionary *known_names(const Sheet *sheet)
{
    Dictionary *names = dictionary_new(false);
    if (sheet->options.label)
        dictionary_add(names, sheet->options.label, SIZE_MAX);
    for (size_t f = 0; sheet->schema && f < sheet->schema->count; f++)
        if (!is_number(sheet->schema->features[f].name)) /* or the cell "²" would name column 2 */
            dictionary_add(names, sheet->schema->features[f].name, SIZE_MAX);
    return names;
}

static Evidence weigh(const Sheet *sheet, const Sample *sample, size_t top)
{
    size_t width = sample->records[top].span;
    g_autofree const char **names = g_new(const char *, width),
                          **cells = g_new(const char *, width);
    g_autofree int *lead = g_new0(int, width); /* numbers less words */
    Evidence evidence = {0};
    record_split(&sample->records[top].record, names, width);
    for (size_t r = top + 1; r < sample->count; r++) {
        if (records_equal(&sample->records[r].record, &sample->records[top].record))
            continue;
        record_split(&sample->records[r].record, cells, width);
        for (size_t c = 0; c < width; c++) {
            if (cell_is_missing(cells[c], &sheet->options.missing))
                continue;
            lead[c] += is_number(cells[c]) ? 1 : -1;
            evidence.repeated += g_str_equal(cells[c], names[c]);
        }
    }

    g_autoptr(Dictionary) known = known_names(sheet);
    for (size_t c = 0; c < width; c++) {
        double value;
        if (is_number(names[c])) {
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

static bool decide_header(const Sheet *sheet, const Sample *sample, size_t top, bool *header,
                          Fault *fault)
{
    *header = sheet->options.header == HEADER_PRESENT;
    if (sheet->options.header != HEADER_UNKNOWN)
        return true;
    Evidence evidence = weigh(sheet, sample, top);
    bool counts = evidence.numbered >= 2 && evidence.numbered == evidence.numbers;
    bool numbered =
        counts && (evidence.numbered >= NUMBERED_COLUMNS || !*sample->records[top].record.cells);
    size_t words = evidence.words_over_numbers;
    if (evidence.known || numbered || (words && (counts || words >= evidence.numbers))) {
        *header = true;
        return true;
    }
    if (words || (counts && (evidence.numbered > 2 || !evidence.repeated))) {
        fault_set(fault, FAULT_MALFORMED, "ambiguous_header",
                  "this row's numbers may be the columns' names, or data");
        fault_advise(fault, "Say header=true or header=false.");
        return sheet_locate(sheet, sample->records[top].record.line, NULL, fault);
    }
    *header = !evidence.numbers && !evidence.repeated && !(sheet->schema && sample->count == 1);
    return true;
}

/* Above rows without a header, only a lone word or a comment is a title. */
static bool is_title(const Sampled *sampled)
{
    const char *first = sampled->record.cells;
    return *first == '#' || (sampled->filled == 1 && *first && !is_number(first));
}

static bool is_total(const Record *record)
{
    static const char *const WORDS[] = {"total", "totals", "total:", "grand total", "sum"};
    const char *cell = record->cells;
    while (!*cell)
        cell++;
    for (size_t w = 0; !is_digit(*cell) && w < G_N_ELEMENTS(WORDS); w++)
        if (g_ascii_strcasecmp(cell, WORDS[w]) == 0)
            return true;
    return false;
}

/* The last row is a total if no other starts with such a word. */
static void cut_total(Sheet *sheet)
{
    Grid rows = sheet->body;
    Record record;
    for (const char *start = rows.at; grid_next(&rows, &record); start = rows.at) {
        if (!is_total(&record))
            continue;
        if (rows.at == rows.end && start != sheet->body.at) {
            sheet->body.end = start;
            warning_add(sheet->warnings, "skipped_lines",
                        "line %" PRIu64 " is a total, and was left out", record.line);
        }
        return;
    }
}

/* A column without a name is known by its number, and "age" again in column 5 is "age (5)". */
static void name_column(Sheet *sheet, size_t c, const char *given)
{
    g_autofree char *base =
        *given ? g_utf8_substring(given, 0, MIN(g_utf8_strlen(given, -1), LABEL_MAX_BYTES))
               : g_strdup_printf("%zu", c + 1);
    char *name = g_strdup(base);
    for (size_t n = c + 1; sheet_column(sheet, name); n += sheet->width) {
        g_free(name);
        name = g_strdup_printf("%s (%zu)", base, n);
    }
    sheet->columns[c].name = name;
    dictionary_add(sheet->by_name, name, SIZE_MAX);
}

/* Such as "t" and "T". Names must then match exactly. */
static bool has_twin_names(const Sheet *sheet, const char **names)
{
    g_autoptr(Dictionary) own = dictionary_new(false), trained = dictionary_new(false);
    for (size_t c = 0; c < sheet->width; c++)
        dictionary_add(own, names[c], SIZE_MAX);
    for (size_t f = 0; sheet->schema && f < sheet->schema->count; f++)
        dictionary_add(trained, sheet->schema->features[f].name, SIZE_MAX);
    const char *one, *other;
    return dictionary_merged(own, &one, &other) || dictionary_merged(trained, &one, &other);
}

static void name_columns(Sheet *sheet)
{
    g_autofree const char **names = g_new(const char *, sheet->width + 1);
    record_split(&sheet->header, names, sheet->width);
    if (sheet->header.cells && g_str_has_prefix(names[0], "# ")) /* NumPy's header */
        names[0] += strlen("# ");
    sheet->columns = g_new0(Column, sheet->width);
    if (sheet->header.cells)
        sheet->columns->is_index = !*names[0];
    sheet->by_name = dictionary_new(has_twin_names(sheet, names));
    for (size_t c = 0; c < sheet->width; c++)
        name_column(sheet, c,
                    sheet->names ? json_string_value(json_array_get(sheet->names, c)) : names[c]);
}

/* R writes no name above its row names. */
static bool check_header_length(const Sheet *sheet, const Sample *sample, size_t top, Fault *fault)
{
    if (top != 1 || sheet->options.header == HEADER_ABSENT)
        return true;
    const Sampled *above = &sample->records[0];
    if (above->filled < 2 || above->filled + 1 != sample->span ||
        above->record.count != above->filled || is_title(above) || is_number(above->record.cells) ||
        weigh(sheet, sample, top).words_over_numbers)
        return true;
    fault_set(fault, FAULT_MALFORMED, "ragged_rows",
              "the header has %zu names, and the rows %zu cells", above->filled, sample->span);
    fault_advise(fault, "Name every column (in R, use write.csv), and quote any decimal commas.");
    return sheet_locate(sheet, above->record.line, NULL, fault);
}

static bool find_table(Sheet *sheet, const Sample *sample, Fault *fault)
{
    size_t top = first_wide_record(sample);
    bool header;
    if (!check_header_length(sheet, sample, top, fault) ||
        !decide_header(sheet, sample, top, &header, fault))
        return false;
    while (!header && top > 0 && !is_title(&sample->records[top - 1]))
        top--;
    const Sampled *first = &sample->records[top];
    if (top > 0)
        warning_add(sheet->warnings, "skipped_lines",
                    "the table starts on line %" PRIu64 ", and what is above it was left out",
                    first->record.line);

    sheet->body = first->from;
    sheet->width = MAX(sample->span, header ? first->span : 0);
    if (header)
        grid_next(&sheet->body, &sheet->header);
    cut_total(sheet);
    return true;
}

bool sheet_lay_out(Sheet *sheet, Grid grid, Fault *fault)
{
    if (grid.at == grid.end)
        return fault_set(fault, FAULT_MALFORMED, "no_rows", "the dataset has no rows");
    if (sheet->names) {
        sheet->body = grid;
        sheet->width = json_array_size(sheet->names);
    } else {
        g_autofree Sample *sample = g_new0(Sample, 1);
        take_sample(sample, grid);
        if (!find_table(sheet, sample, fault))
            return false;
    }
    name_columns(sheet);
    return true;
}
