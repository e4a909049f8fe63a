/* An edge list, as SNAP publishes them: on each line two vertex ids, and perhaps a weight and a
 * time. Each edge becomes a row, with its numbers as features from 1. */
#include "core/data/parser.h"

#include <inttypes.h>
#include <math.h>

#include "core/data/complaint.h"
#include "core/data/lines.h"
#include "core/data/number.h"
#include "core/data/token.h"

#define MOST_FIELDS 4
#define ID_LIMIT 0x1p53 /* from which two ids may read as one */

typedef struct {
    Builder *builder;
    Lines lines;
    Row row;
    uint64_t first_edge; /* its line, or 0 */
    size_t fields;       /* that it had */
} Parser;

typedef struct {
    const char *begin;
    const char *end;
} Field;

static bool is_separator(char c)
{
    return c == ',' || c == ';' || c == '|';
}

static Field unquoted(Field field)
{
    bool quoted = field.end - field.begin >= 2 && *field.begin == '"' && field.end[-1] == '"';
    return (Field){field.begin + quoted, field.end - quoted};
}

/* Returns how many fields there are, up to one too many. Empty ones at the end do not count, nor do
 * the attributes that NetworkX writes in braces. */
static size_t split(const TextLine *line, Field fields[MOST_FIELDS + 1])
{
    const char *at = skip_blanks(line->begin, line->end), *end = line->end;
    size_t filled = 0;
    for (size_t f = 0; f <= MOST_FIELDS && !ends_row(at, end) && !(f >= 2 && *at == '{'); f++) {
        const char *begin = at;
        while (!ends_row(at, end) && !is_blank(*at) && !is_separator(*at))
            at++;
        fields[f] = unquoted((Field){begin, at});
        filled = fields[f].begin < fields[f].end ? f + 1 : filled;
        at = skip_blanks(at, end);
        if (at < end && is_separator(*at))
            at = skip_blanks(at + 1, end);
    }
    return filled;
}

/* A title or a row of column names. An edge with one id mistyped still has the other. */
static bool is_heading(const Field *fields, size_t count)
{
    double number;
    for (size_t f = 0; f < MIN(count, 2); f++)
        if (number_scan(fields[f].begin, fields[f].end, &number))
            return false;
    return true;
}

static bool advise_on_edges(Fault *fault)
{
    return fault_advise(fault, "Write an edge on each line, as two whole numbers: \"0 1\".");
}

static bool check_count(Parser *parser, const TextLine *line, size_t count, Fault *fault)
{
    if (count < 2 || count > MOST_FIELDS) {
        fault_set(fault, FAULT_MALFORMED, "bad_edge", "%s has too %s fields for an edge",
                  quote(line->begin, line->end).text, count < 2 ? "few" : "many");
        return parser->lines.ended == 0 && count > 2 ? false : advise_on_edges(fault);
    }
    if (!parser->first_edge) {
        parser->first_edge = line->number;
        parser->fields = count;
    }
    return count == parser->fields ||
           fault_set(fault, FAULT_MALFORMED, "bad_edge",
                     "this edge has %zu fields, and the one on line %" PRIu64 " has %zu", count,
                     parser->first_edge, parser->fields);
}

static bool add_field(Parser *parser, Field field, size_t place, Fault *fault)
{
    double number;
    bool numeric = number_parse(field.begin, field.end, &number);
    if (place < 2 && !(numeric && number == trunc(number) && fabs(number) < ID_LIMIT)) {
        fault_set(fault, FAULT_MALFORMED, "bad_vertex",
                  "the vertex id %s is not a whole number below 2^53",
                  quote(field.begin, field.end).text);
        return advise_on_edges(fault);
    }
    return numeric ? row_append(&parser->row, place + 1, number, fault)
                   : complain_of_number(fault, field.begin, field.end);
}

static bool parse_line(void *self, const TextLine *line, Fault *fault)
{
    Parser *parser = self;
    if (starts_with(line->begin, line->end, "%%MatrixMarket")) {
        fault_set(fault, FAULT_MALFORMED, "wrong_format", "this is a Matrix Market file");
        fault_advise(fault, "Remove its comments and the line of sizes after them.");
        return complain_at(fault, line, line->begin);
    }
    Field fields[MOST_FIELDS + 1];
    size_t count = split(line, fields);
    if (count == 0 || *fields[0].begin == '%' || (!parser->first_edge && is_heading(fields, count)))
        return true;
    if (!check_count(parser, line, count, fault))
        return complain_at(fault, line, fields[0].begin);
    parser->row.count = 0;
    for (size_t f = 0; f < count; f++)
        if (!add_field(parser, fields[f], f, fault))
            return complain_at(fault, line, fields[f].begin);
    return builder_add_row(parser->builder, &parser->row, fault);
}

static bool feed(void *self, const char *begin, const char *end, Fault *fault)
{
    return lines_feed(&((Parser *)self)->lines, begin, end, fault);
}

static bool finish(void *self, Fault *fault)
{
    Parser *parser = self;
    if (!lines_finish(&parser->lines, fault))
        return false;
    if (parser->first_edge)
        return true;
    fault_set(fault, FAULT_MALFORMED, "no_rows", "no line starts with a numbered vertex");
    return advise_on_edges(fault);
}

static void *open_parser(Builder *builder)
{
    Parser *parser = g_new0(Parser, 1);
    parser->builder = builder;
    lines_init(&parser->lines, parse_line, parser);
    return parser;
}

static void close_parser(void *self)
{
    Parser *parser = self;
    row_clear(&parser->row);
    lines_clear(&parser->lines);
    g_free(parser);
}

const ParserType EDGES_PARSER = {open_parser, feed, finish, close_parser};
