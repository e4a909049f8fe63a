/* LIBSVM text: on each line a label, then index:value pairs. */
#include "core/data/parser.h"

#include <inttypes.h>

#include "core/data/complaint.h"
#include "core/data/number.h"
#include "core/data/token.h"

#define LINE_MAX_BYTES (32 << 20)

typedef struct {
    Builder *builder;
    Row row;
    Spool partial;      /* a line whose end has not arrived */
    uint64_t lines;     /* that have ended */
    bool after_return;  /* the last of them ended in "\r", which a "\n" may yet follow */
    uint64_t first_row; /* its line, or 0 */
    bool labelled;      /* as the first row was */
} Parser;

static bool holds(const char *begin, const char *end, char wanted)
{
    return memchr(begin, wanted, end - begin) != NULL;
}

/* For a row without a colon that is more than a label. */
static bool complain_of_layout(const TextLine *line, const char *begin, const char *end,
                               Fault *fault)
{
    const char *second = skip_blanks(token_end(begin, end), end);
    double number;
    if (holds(begin, end, ',') || holds(begin, end, ';') || holds(begin, end, '\t') ||
        number_scan(second, end, &number)) {
        fault_set(fault, FAULT_MALFORMED, "looks_like_table",
                  "%s looks like a table, not like LIBSVM text", quote(begin, end).text);
        fault_advise(fault, "Write each row as \"label 1:value 2:value ...\", or send JSON: "
                            "{\"x\": [[...], ...], \"y\": [...]}.");
    } else {
        fault_set(fault, FAULT_MALFORMED, "bad_pair", "%s has no index:value pairs",
                  quote(begin, end).text);
        fault_advise(fault, "If it is a title or a comment, start it with #.");
    }
    return complain_at(fault, line, begin);
}

static bool add_label(Parser *parser, const char *begin, const char *end, Fault *fault)
{
    double number;
    if (number_parse(begin, end, &number))
        return builder_add_label(parser->builder, (Label){LABELS_NUMBER, begin, end, number},
                                 fault);
    if (spells_non_finite(begin, end)) {
        complain_of_number(fault, begin, end);
        return fault_prefix(fault, "in the label");
    }
    if (holds(begin, end, ',') || holds(begin, end, ';')) {
        fault_set(fault, FAULT_MALFORMED, "bad_label", "the label %s holds a comma or a semicolon",
                  quote(begin, end).text);
        return fault_advise(fault, "Give each row one label, and write decimals with a point.");
    }
    return builder_add_label(parser->builder, (Label){LABELS_TEXT, begin, end, 0}, fault);
}

static bool check_labelled(Parser *parser, const TextLine *line, bool labelled, Fault *fault)
{
    if (!parser->first_row) {
        parser->first_row = line->number;
        parser->labelled = labelled;
    }
    return labelled == parser->labelled ||
           fault_set(fault, FAULT_MALFORMED, "missing_label",
                     "this row has %s label, unlike the one on line %" PRIu64,
                     labelled ? "a" : "no", parser->first_row);
}

/* SVMlight's query numbers mean nothing to an SVM. */
static const char *skip_query(const char *at, const char *end)
{
    at = skip_blanks(at, end);
    return starts_with(at, end, "qid:") ? token_end(at, end) : at;
}

/* Whether a row has several fields and no pairs. */
static bool lacks_pairs(const char *begin, const char *end)
{
    if (holds(begin, end, ':'))
        return false;
    const char *first_end = token_end(begin, end);
    return !ends_row(skip_blanks(first_end, end), end) || holds(begin, first_end, ',') ||
           holds(begin, first_end, ';');
}

static bool parse_line(Parser *parser, const char *begin, const char *end, Fault *fault)
{
    /* Files that were joined have a mark wherever one of them began. */
    TextLine line = {skip_byte_order_mark(begin, end), end, parser->lines + 1};
    const char *first = skip_blanks(line.begin, end);
    if (ends_row(first, end))
        return true;
    if (*first == '{' || *first == '[') {
        fault_set(fault, FAULT_MALFORMED, "wrong_format",
                  "this looks like JSON, not like LIBSVM text");
        fault_advise(fault, "Send JSON in the format json, with nothing before it.");
        return complain_at(fault, &line, first);
    }
    if (lacks_pairs(first, end))
        return complain_of_layout(&line, first, end, fault);

    const char *first_end = token_end(first, end);
    bool labelled = !holds(first, first_end, ':');
    if (!row_parse(&parser->row, &line, skip_query(labelled ? first_end : first, end), fault))
        return false;
    bool added = check_labelled(parser, &line, labelled, fault) &&
                 (!labelled || add_label(parser, first, first_end, fault)) &&
                 builder_add_row(parser->builder, &parser->row, fault);
    return added || complain_at(fault, &line, first);
}

static bool advise_on_one_line(const Parser *parser, Fault *fault)
{
    if (parser->lines == 0 && !*fault->advice)
        fault_advise(fault, "The data has no line breaks. curl -d removes them: "
                            "use --data-binary.");
    return false;
}

static bool hold_back(Parser *parser, const char *begin, const char *end, Fault *fault)
{
    if (parser->partial.used + (end - begin) <= LINE_MAX_BYTES)
        return spool_append(&parser->partial, begin, end - begin, fault);
    fault_set(fault, FAULT_LIMIT, "row_too_long", "the line is past the limit of %d MiB",
              LINE_MAX_BYTES >> 20);
    complain_at(fault, &(TextLine){begin, end, parser->lines + 1}, begin);
    return advise_on_one_line(parser, fault);
}

static bool parse_held_line(Parser *parser, Fault *fault)
{
    Spool *held = &parser->partial;
    size_t length = held->used;
    held->used = 0;
    return length == 0 || parse_line(parser, held->tail, held->tail + length, fault);
}

static bool end_line(Parser *parser, const char *begin, const char *end, Fault *fault)
{
    if (parser->partial.used)
        return hold_back(parser, begin, end, fault) && parse_held_line(parser, fault);
    return parse_line(parser, begin, end, fault);
}

static const char *find(const char *begin, const char *end, char wanted)
{
    const char *found = memchr(begin, wanted, end - begin);
    return found ? found : end;
}

/* A line ends in "\n", "\r\n" or "\r". */
static bool feed(void *self, const char *at, const char *end, Fault *fault)
{
    Parser *parser = self;
    const char *newline = find(at, end, '\n');
    while (at < end) {
        if (newline < at)
            newline = find(at, end, '\n');
        const char *line_end = find(at, newline, '\r');
        bool completes_ending = parser->after_return && at == newline;
        parser->after_return = line_end < newline;
        if (line_end == end)
            return hold_back(parser, at, end, fault);
        if (!completes_ending) {
            if (!end_line(parser, at, line_end, fault))
                return false;
            parser->lines++;
        }
        at = line_end + 1;
    }
    return true;
}

static bool finish(void *self, Fault *fault)
{
    return parse_held_line(self, fault) || advise_on_one_line(self, fault);
}

static void *open_parser(Builder *builder)
{
    Parser *parser = g_new0(Parser, 1);
    parser->builder = builder;
    spool_init(&parser->partial, NULL);
    return parser;
}

static void close_parser(void *self)
{
    Parser *parser = self;
    row_clear(&parser->row);
    spool_clear(&parser->partial);
    g_free(parser);
}

const ParserType LIBSVM_PARSER = {open_parser, feed, finish, close_parser};
