/* CSV and TSV, cut into cells by libcsv. The first block decides the delimiter. */
#include "core/data/formats/parser.h"

#include <csv.h>

#include "core/data/diagnostic.h"
#include "core/data/table.h"
#include "core/data/table/cell_grid.h"
#include "core/data/table/options.h"
#include "core/data/table/read.h"
#include "core/data/token.h"

#define SAMPLE_RECORDS 200
#define FEW_RECORDS_CUT 4 /* under one in so many */
#define GROWTH_BYTES 4096

typedef struct {
    Builder *builder;
    struct csv_parser csv;
    char delimiter; /* 0 until the first block */
    CellGridWriter grid;
    uint64_t line;        /* the current one, from 1 */
    uint64_t record_line; /* where the current record started */
    bool after_return;
    bool after_quotes; /* in the spaces that follow a closing quote */
    bool failed;       /* libcsv's callbacks cannot stop it */
    Fault *fault;
} Parser;

/* How a delimiter cuts the first records. */
typedef struct {
    size_t counts[SAMPLE_RECORDS];
    size_t records;
    size_t cells;
} CellsPerRecord;

static void count_cell(void *text G_GNUC_UNUSED, size_t size G_GNUC_UNUSED, void *split)
{
    ((CellsPerRecord *)split)->cells++;
}

static void count_record(int ending G_GNUC_UNUSED, void *self)
{
    CellsPerRecord *split = self;
    if (split->records < SAMPLE_RECORDS)
        split->counts[split->records++] = split->cells;
    split->cells = 0;
}

/* How many records it cuts into one and the same number of cells. */
static size_t agreement(char delimiter, const char *begin, const char *end, size_t *records)
{
    CellsPerRecord split = {0};
    struct csv_parser csv;
    csv_init(&csv, 0);
    csv_set_delim(&csv, delimiter);
    csv_parse(&csv, begin, end - begin, count_cell, count_record, &split);
    csv_fini(&csv, count_cell, count_record, &split);
    csv_free(&csv);

    size_t most = 0;
    *records = split.records;
    for (size_t a = 0; a < split.records; a++) {
        size_t alike = 0;
        for (size_t b = a; split.counts[a] > 1 && b < split.records; b++)
            alike += split.counts[a] == split.counts[b];
        most = MAX(most, alike);
    }
    return most;
}

/* Whether the first line is the name of a text that is the model's only feature. */
static bool heads_only_text(const Table *schema, const char *begin, const char *end)
{
    if (table_texts(schema) != 1 || schema->count != 1 ||
        !starts_with(begin, end, schema->features[0].name))
        return false;
    begin += strlen(schema->features[0].name);
    return begin < end && (*begin == '\n' || *begin == '\r');
}

/* In a single column of texts, a few have commas or semicolons. It gets a delimiter that cuts none.
 */
static char likeliest_delimiter(const Table *schema, const char *begin, const char *end)
{
    char likeliest = ',', idle = '\0';
    size_t best = 0, records = 0;
    for (const char *mark = DELIMITERS; *mark; mark++) {
        size_t agreed =
            memchr(begin, *mark, end - begin) ? agreement(*mark, begin, end, &records) : 0;
        if (agreed > best) {
            best = agreed;
            likeliest = *mark;
        }
        if (!agreed)
            idle = *mark;
    }
    bool one_column =
        (idle == ',' && FEW_RECORDS_CUT * best < records) || heads_only_text(schema, begin, end);
    return one_column && idle ? idle : likeliest;
}

/* Lines to skip need not be CSV, and do not affect the choice of delimiter. */
static const char *skip_lines(Parser *parser, uint64_t count, const char *at, const char *end)
{
    for (; at < end && parser->line <= count; at++) {
        parser->line += *at == '\r' || (*at == '\n' && !parser->after_return);
        parser->after_return = *at == '\r';
    }
    parser->record_line = parser->line;
    return at;
}

/* Steps to the table's first line, and chooses the delimiter if that is in this block. */
static bool start(Parser *parser, const char **at, const char *end, Fault *fault)
{
    g_auto(TableOptions) options = {0};
    if (!table_options_parse(builder_options(parser->builder)->table, &options, fault))
        return false;
    *at = skip_lines(parser, options.skip_lines, *at, end);
    if (*at < end) {
        parser->delimiter =
            options.delimiter
                ? options.delimiter
                : likeliest_delimiter(builder_options(parser->builder)->schema, *at, end);
        csv_set_delim(&parser->csv, parser->delimiter);
    }
    return true;
}

static bool locate(Parser *parser)
{
    parser->failed = true;
    return fault_at_line(parser->fault, parser->record_line, parser->grid.count + 1);
}

static void on_cell(void *text, size_t size, void *self)
{
    Parser *parser = self;
    const char *begin = size ? text : "", *end = begin + size;
    if (!parser->failed && !cell_grid_add_cell(&parser->grid, begin, end, parser->fault))
        locate(parser);
    for (const char *at = begin; (at = memchr(at, '\n', end - at)); at++)
        parser->line++;
}

static void on_record(int ending, void *self)
{
    Parser *parser = self;
    bool completes_ending = parser->after_return && ending == '\n' && parser->grid.count == 0;
    parser->after_return = ending == '\r';
    if (!parser->grid.filled)
        cell_grid_drop_record(&parser->grid);
    else if (!parser->failed)
        parser->failed = !cell_grid_end_record(&parser->grid, parser->record_line, parser->fault);
    parser->line += !completes_ending;
    parser->record_line = parser->line;
}

static bool refuse(Parser *parser, const char *quoting_fault)
{
    Fault *fault = parser->fault;
    if (csv_error(&parser->csv) == CSV_EPARSE)
        fault_set(fault, ERR_BAD_QUOTES, "%s", quoting_fault);
    else
        fault_set(fault, ERR_VALUE_TOO_LONG,
                  "a cell is past the limit of %d MiB, or its quotes are never closed",
                  CELL_MAX_BYTES >> 20);
    fault_advise(fault,
                 "A cell that starts with a quote must end with one, and double any inside.");
    return locate(parser);
}

static bool is_padding(const Parser *parser, char c)
{
    return is_blank(c) && c != parser->delimiter;
}

/* Strict mode catches a quote that would swallow the rows after it. It also stops at harmless
 * things, which this steps past: spaces round a quoted cell, and a quote in an unquoted one, as in
 * 12" pipe. */
static bool resume(Parser *parser, const char **at)
{
    struct csv_parser *csv = &parser->csv;
    if (csv_error(csv) != CSV_EPARSE)
        return false;
    if (csv->quoted)
        return (parser->after_quotes = is_padding(parser, **at));
    const char *cell = (const char *)csv->entry_buf, *cell_end = cell + csv->entry_pos;
    if (skip_blanks(cell, cell_end) == cell_end)
        return csv_fini(csv, NULL, NULL, NULL) == 0; /* the cell starts again, at its quote */

    int strict = csv_get_opts(csv);
    csv_set_opts(csv, strict & ~CSV_STRICT);
    size_t taken = csv_parse(csv, (*at)++, 1, on_cell, on_record, parser);
    csv_set_opts(csv, strict);
    return taken;
}

static bool feed(void *self, const char *at, const char *end, Fault *fault)
{
    Parser *parser = self;
    parser->fault = fault;
    if (!parser->delimiter && !start(parser, &at, end, fault))
        return false;
    do {
        while (parser->after_quotes && at < end && is_padding(parser, *at))
            at++;
        if (at == end)
            return true;
        if (parser->after_quotes && *at == '"')
            break;
        parser->after_quotes = false;
        at += csv_parse(&parser->csv, at, end - at, on_cell, on_record, parser);
        if (parser->failed || at == end)
            return !parser->failed;
    } while (resume(parser, &at));
    return refuse(parser, "a quoted cell goes on after its closing quote");
}

static bool finish(void *self, Fault *fault)
{
    Parser *parser = self;
    parser->fault = fault;
    if (csv_fini(&parser->csv, on_cell, on_record, parser) != 0)
        return refuse(parser, "a cell's quotes are never closed");
    return !parser->failed && table_finish(parser->builder, parser->delimiter, NULL, fault);
}

static void *grow_cell(void *cell, size_t size)
{
    return size <= CELL_MAX_BYTES ? realloc(cell, size) : NULL;
}

/* libcsv must not trim: the grid does, and keeps the spelling. */
static int is_never_space(unsigned char c G_GNUC_UNUSED)
{
    return false;
}

static void *open_parser(Builder *builder)
{
    Parser *parser = g_new(Parser, 1);
    *parser = (Parser){builder, .grid = cell_grid_writer(builder_cells(builder)), .line = 1,
                       .record_line = 1};
    csv_init(&parser->csv, CSV_STRICT | CSV_STRICT_FINI | CSV_REPALL_NL);
    csv_set_space_func(&parser->csv, is_never_space);
    csv_set_realloc_func(&parser->csv, grow_cell);
    csv_set_blk_size(&parser->csv, GROWTH_BYTES);
    return parser;
}

static void close_parser(void *self)
{
    Parser *parser = self;
    csv_free(&parser->csv);
    cell_grid_writer_clear(&parser->grid);
    g_free(parser);
}

static size_t row_memory(const void *self)
{
    return RECORD_COPIES * ((const Parser *)self)->grid.cells->len;
}

const ParserType CSV_PARSER = {open_parser, feed, finish, close_parser, row_memory};
