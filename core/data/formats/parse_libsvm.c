/* LIBSVM text: on each line a label, then index:value pairs. */
#include "core/data/formats/parser.h"

#include <inttypes.h>

#include "core/base/number.h"
#include "core/data/diagnostic.h"
#include "core/data/formats/lines.h"
#include "core/data/token.h"

typedef struct {
    Lines lines;
    uint64_t first_row; /* its line, or 0 */
    bool labelled;      /* as the first row was */
} Parser;

static bool holds(const char *begin, const char *end, char wanted)
{
    return memchr(begin, wanted, end - begin) != NULL;
}

/* For a row without a colon that is more than a label. */
static bool refuse_layout(const TextLine *line, const char *begin, const char *end, Fault *fault)
{
    const char *second = skip_blanks(token_end(begin, end), end);
    double number;
    if (holds(begin, end, ',') || holds(begin, end, ';') || holds(begin, end, '\t') ||
        number_scan(second, end, &number)) {
        fault_set(fault, ERR_LOOKS_LIKE_TABLE, "%s looks like a table, not like LIBSVM text",
                  quote(begin, end).text);
        fault_advise(fault, "Write each row as \"label 1:value 2:value ...\", or send CSV, with "
                            "commas, semicolons or tabs between the cells.");
    } else {
        fault_set(fault, ERR_BAD_PAIR, "%s has no index:value pairs", quote(begin, end).text);
        fault_advise(fault, "If it is a title or a comment, start it with #.");
    }
    return fault_at(fault, line, begin);
}

static bool add_label(Parser *parser, const char *begin, const char *end, Fault *fault)
{
    double number;
    if (number_parse(begin, end, &number))
        return builder_add_label(parser->lines.builder, (Label){LABELS_NUMBER, begin, end, number},
                                 fault);
    if (spells_non_finite(begin, end)) {
        refuse_number(fault, begin, end);
        return fault_prefix(fault, "in the label");
    }
    if (holds(begin, end, ',') || holds(begin, end, ';')) {
        fault_set(fault, ERR_BAD_LABEL, "the label %s holds a comma or a semicolon",
                  quote(begin, end).text);
        return fault_advise(fault, "Give each row one label, and write decimals with a point.");
    }
    return builder_add_label(parser->lines.builder, (Label){LABELS_TEXT, begin, end, 0}, fault);
}

static bool check_labelled(Parser *parser, const TextLine *line, bool labelled, Fault *fault)
{
    if (!parser->first_row) {
        parser->first_row = line->number;
        parser->labelled = labelled;
    }
    return labelled == parser->labelled ||
           fault_set(fault, ERR_MISSING_LABEL,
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

static bool parse_line(void *self, const TextLine *line, Fault *fault)
{
    Parser *parser = self;
    const char *end = line->end;
    const char *first = skip_blanks(line->begin, end);
    if (ends_row(first, end))
        return true;
    if (*first == '{' || *first == '[') {
        fault_set(fault, ERR_WRONG_FORMAT, "this looks like JSON, not like LIBSVM text");
        fault_advise(fault, "Send JSON in the format json, with nothing before it.");
        return fault_at(fault, line, first);
    }
    if (lacks_pairs(first, end))
        return refuse_layout(line, first, end, fault);

    const char *first_end = token_end(first, end);
    bool labelled = !holds(first, first_end, ':');
    if (!row_parse(&parser->lines.row, line, skip_query(labelled ? first_end : first, end), fault))
        return false;
    bool added = check_labelled(parser, line, labelled, fault) &&
                 (!labelled || add_label(parser, first, first_end, fault)) &&
                 builder_add_row(parser->lines.builder, &parser->lines.row, fault);
    return added || fault_at(fault, line, first);
}

static void *open_parser(Builder *builder)
{
    return lines_open(sizeof(Parser), builder, parse_line);
}

static size_t row_memory(const void *self)
{
    size_t text = ((const Parser *)self)->lines.partial.used;
    return 2 * text + ROW_ENTRY_MEMORY * MIN(text / strlen("1234:5 "), ROW_MAX_ENTRIES);
}

const ParserType LIBSVM_PARSER = {open_parser, lines_feed, lines_finish, lines_close, row_memory};
