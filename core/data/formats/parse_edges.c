/* An edge list, as SNAP publishes them: on each line two vertex ids, and perhaps a weight and a
 * time. Each edge becomes a row, with the ids as features 1 and 2. Further fields count towards the
 * width, and are not kept. */
#include "core/data/formats/parser.h"

#include <inttypes.h>
#include <math.h>

#include "core/base/number.h"
#include "core/data/diagnostic.h"
#include "core/data/formats/lines.h"
#include "core/data/table/cell.h"
#include "core/data/token.h"

#define MOST_FIELDS 4
#define ID_LIMIT 0x1p53 /* from which two ids may read as one */

typedef struct {
    Lines lines;
    uint64_t first_edge; /* its line, or 0 */
    size_t fields;       /* on that line */
    double first_ids[2];
    uint64_t later_edges;
    double greatest_later_id;
} Parser;

/* A line has one kind of separator, so that a decimal comma does not cut a number. 0 is blanks. */
static char separator_of(const char *at, const char *end)
{
    for (const char *kind = ";|\t,"; *kind; kind++)
        if (memchr(at, *kind, end - at))
            return *kind == '\t' ? 0 : *kind;
    return 0;
}

static const char *trim_end(const char *begin, const char *end)
{
    while (end > begin && is_blank(end[-1]))
        end--;
    return end;
}

static Span unquoted(Span field)
{
    bool quoted = field.end - field.begin >= 2 && *field.begin == '"' && field.end[-1] == '"';
    return (Span){field.begin + quoted, field.end - quoted};
}

/* A spreadsheet's error, such as #N/A, is a bad cell and not a comment. */
static bool starts_remark(const char *at, const char *end)
{
    for (const char *const *word = USUAL_MISSING; *at == '#' && *word; word++)
        if (starts_with(at, end, *word))
            return false;
    return *at == '#' || *at == '{';
}

/* Returns how many fields there are, up to one too many. Empty ones at the end do not count, nor do
 * a comment and the attributes that NetworkX writes in braces. */
static size_t split(const TextLine *line, Span fields[MOST_FIELDS + 1])
{
    const char *at = skip_blanks(line->begin, line->end), *end = at;
    while (end < line->end && !starts_remark(end, line->end))
        end++;
    end = trim_end(at, end);
    char separator = separator_of(at, end);
    size_t filled = 0;
    for (size_t f = 0; f <= MOST_FIELDS && at < end; f++) {
        const char *stop = separator ? memchr(at, separator, end - at) : token_end(at, end);
        fields[f] = unquoted((Span){at, trim_end(at, stop ? stop : end)});
        filled = fields[f].begin < fields[f].end ? f + 1 : filled;
        at = stop && stop < end ? skip_blanks(stop + 1, end) : end;
    }
    return filled;
}

/* A title or a row of column names. An edge with one id mistyped still has the other. */
static bool is_heading(const Span *fields, size_t count)
{
    double number;
    for (size_t f = 0; f < MIN(count, 2); f++)
        if (number_scan(fields[f].begin, fields[f].end, &number))
            return false;
    return true;
}

/* Spreadsheets and pandas like to put a row number before the vertices. */
static bool check_heading(const Span *fields, size_t count, Fault *fault)
{
    static const char *const SECOND_VERTEX[] = {"target", "to", "dst", "destination", NULL};
    if (count < 3)
        return true;
    g_autofree char *third = g_ascii_strdown(fields[2].begin, fields[2].end - fields[2].begin);
    if (fields[0].begin < fields[0].end && !g_strv_contains(SECOND_VERTEX, third))
        return true;
    fault_set(fault, ERR_BAD_EDGE, "the heading has a column before the vertices");
    return fault_advise(fault, "Remove it: the first two columns must be the vertices.");
}

static bool advise_on_edges(Fault *fault)
{
    return fault_advise(fault, "Write an edge on each line, as two whole numbers: \"0 1\".");
}

static bool check_count(Parser *parser, const TextLine *line, size_t count, Fault *fault)
{
    if (count < 2 || count > MOST_FIELDS) {
        fault_set(fault, ERR_BAD_EDGE, "%s has too %s fields for an edge",
                  quote(line->begin, line->end).text, count < 2 ? "few" : "many");
        return parser->lines.ended == 0 && count > 2 ? false : advise_on_edges(fault);
    }
    if (!parser->first_edge) {
        parser->first_edge = line->number;
        parser->fields = count;
    }
    return count == parser->fields ||
           fault_set(fault, ERR_BAD_EDGE,
                     "this edge has %zu fields, and the one on line %" PRIu64 " has %zu", count,
                     parser->first_edge, parser->fields);
}

static bool add_vertex(Parser *parser, Span field, Fault *fault)
{
    double id;
    if (number_parse(field.begin, field.end, &id) && id == trunc(id) && fabs(id) < ID_LIMIT)
        return row_append(&parser->lines.row, parser->lines.row.count + 1, id, fault);
    fault_set(fault, ERR_BAD_VERTEX, "the vertex id %s is not a whole number below 2^53",
              quote(field.begin, field.end).text);
    return advise_on_edges(fault);
}

static void note_edge(Parser *parser, const TextLine *line)
{
    const double *ids = parser->lines.row.value;
    if (line->number == parser->first_edge) {
        memcpy(parser->first_ids, ids, sizeof parser->first_ids);
    } else {
        parser->later_edges++;
        parser->greatest_later_id = fmax(parser->greatest_later_id, fmax(ids[0], ids[1]));
    }
}

/* Textbooks and contests put the numbers of vertices and edges first, in the shape of an edge. */
static bool check_first_edge(const Parser *parser, Fault *fault)
{
    double vertices = parser->first_ids[0], edges = parser->first_ids[1];
    if (!parser->later_edges || edges != (double)parser->later_edges ||
        vertices < parser->greatest_later_id)
        return true;
    fault_set(fault, ERR_AMBIGUOUS_HEADER,
              "line %" PRIu64 " may be an edge, or say that there are %.0f vertices and %.0f edges",
              parser->first_edge, vertices, edges);
    fault->line = parser->first_edge;
    return fault_advise(fault, "If it counts, start it with #. If it is an edge, write it twice.");
}

static bool parse_line(void *self, const TextLine *line, Fault *fault)
{
    Parser *parser = self;
    if (starts_with(line->begin, line->end, "%%MatrixMarket")) {
        fault_set(fault, ERR_WRONG_FORMAT, "this is a Matrix Market file");
        fault_advise(fault, "Remove its comments and the line of sizes after them.");
        return fault_at(fault, line, line->begin);
    }
    Span fields[MOST_FIELDS + 1];
    size_t count = split(line, fields);
    if (count == 0 || *fields[0].begin == '%')
        return true;
    if (!parser->first_edge && is_heading(fields, count))
        return check_heading(fields, count, fault) || fault_at(fault, line, fields[0].begin);
    if (!check_count(parser, line, count, fault))
        return fault_at(fault, line, fields[0].begin);
    parser->lines.row.count = 0;
    for (size_t f = 0; f < MIN(count, 2); f++)
        if (!add_vertex(parser, fields[f], fault))
            return fault_at(fault, line, fields[f].begin);
    note_edge(parser, line);
    return (count == 2 || row_append(&parser->lines.row, count, 0, fault)) &&
           builder_add_row(parser->lines.builder, &parser->lines.row, fault);
}

static bool finish(void *self, Fault *fault)
{
    Parser *parser = self;
    if (!lines_finish(&parser->lines, fault))
        return false;
    if (parser->first_edge)
        return check_first_edge(parser, fault);
    fault_set(fault, ERR_NO_ROWS, "no line starts with a numbered vertex");
    return advise_on_edges(fault);
}

static void *open_parser(Builder *builder)
{
    return lines_open(sizeof(Parser), builder, parse_line);
}

static size_t row_memory(const void *self)
{
    return 2 * ((const Parser *)self)->lines.partial.used;
}

const ParserType EDGES_PARSER = {open_parser, lines_feed, finish, lines_close, row_memory};
