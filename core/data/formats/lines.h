/* What the formats with a row on each line share. A line ends in "\n", "\r\n" or "\r". */
#pragma once

#include "core/data/builder.h"

typedef bool LineParser(void *parser, const TextLine *line, Fault *fault);

/* The first member of such a format's parser. */
typedef struct {
    Builder *builder;
    Row row; /* for `parse` to fill */
    LineParser *parse;
    Spool partial;     /* a line whose end has not arrived */
    uint64_t ended;    /* how many lines have */
    bool after_return; /* the last of them ended in "\r", which a "\n" may yet follow */
} Lines;

/* A parser of `size` bytes, which are zeros after its Lines. The rest suit a ParserType. */
void *lines_open(size_t size, Builder *builder, LineParser *parse);
MUST_CHECK bool lines_feed(void *parser, const char *at, const char *end, Fault *fault);
MUST_CHECK bool lines_finish(void *parser, Fault *fault);
void lines_close(void *parser);
