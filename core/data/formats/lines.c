#include "core/data/formats/lines.h"

#include "core/data/diagnostic.h"
#include "core/data/token.h"

#define LINE_MAX_BYTES (32 << 20)

void *lines_open(size_t size, Builder *builder, LineParser *parse)
{
    Lines *lines = g_malloc0(size);
    *lines = (Lines){.builder = builder, .parse = parse};
    spool_init(&lines->partial, NULL);
    return lines;
}

void lines_close(void *parser)
{
    Lines *lines = parser;
    row_clear(&lines->row);
    spool_clear(&lines->partial);
    g_free(lines);
}

static bool parse_line(Lines *lines, const char *begin, const char *end, Fault *fault)
{
    /* Files that were joined have a byte order mark wherever one of them began. */
    TextLine line = {skip_byte_order_mark(begin, end), end, lines->ended + 1};
    return lines->parse(lines, &line, fault);
}

static bool advise_on_one_line(const Lines *lines, Fault *fault)
{
    if (lines->ended == 0 && !*fault->advice)
        fault_advise(fault, "The data has no line breaks. curl -d removes them: "
                            "use --data-binary.");
    return false;
}

static bool hold_back(Lines *lines, const char *begin, const char *end, Fault *fault)
{
    if (lines->partial.used + (end - begin) <= LINE_MAX_BYTES)
        return spool_append(&lines->partial, begin, end - begin, fault);
    fault_set(fault, ERR_ROW_TOO_LONG, "the line is past the limit of %d MiB",
              LINE_MAX_BYTES >> 20);
    fault_at(fault, &(TextLine){begin, end, lines->ended + 1}, begin);
    return advise_on_one_line(lines, fault);
}

static bool parse_held_line(Lines *lines, Fault *fault)
{
    Spool *held = &lines->partial;
    size_t length = held->used;
    held->used = 0;
    return length == 0 || parse_line(lines, held->tail, held->tail + length, fault);
}

static bool end_line(Lines *lines, const char *begin, const char *end, Fault *fault)
{
    if (lines->partial.used)
        return hold_back(lines, begin, end, fault) && parse_held_line(lines, fault);
    return parse_line(lines, begin, end, fault);
}

static const char *find(const char *begin, const char *end, char wanted)
{
    const char *found = memchr(begin, wanted, end - begin);
    return found ? found : end;
}

bool lines_feed(void *parser, const char *at, const char *end, Fault *fault)
{
    Lines *lines = parser;
    const char *newline = find(at, end, '\n');
    while (at < end) {
        if (newline < at)
            newline = find(at, end, '\n');
        const char *line_end = find(at, newline, '\r');
        bool completes_ending = lines->after_return && at == newline;
        lines->after_return = line_end < newline;
        if (line_end == end)
            return hold_back(lines, at, end, fault);
        if (!completes_ending) {
            if (!end_line(lines, at, line_end, fault))
                return false;
            lines->ended++;
        }
        at = line_end + 1;
    }
    return true;
}

bool lines_finish(void *parser, Fault *fault)
{
    return parse_held_line(parser, fault) || advise_on_one_line(parser, fault);
}
