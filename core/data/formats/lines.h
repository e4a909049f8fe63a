/* Cuts text into lines as it arrives. A line ends in "\n", "\r\n" or "\r". */
#pragma once

#include "core/data/row.h"
#include "core/data/spool.h"

typedef bool LineParser(void *context, const TextLine *line, Fault *fault);

typedef struct {
    LineParser *parse;
    void *context;
    Spool partial;     /* a line whose end has not arrived */
    uint64_t ended;    /* lines */
    bool after_return; /* the last of them ended in "\r", which a "\n" may yet follow */
} Lines;

void lines_init(Lines *lines, LineParser *parse, void *context);
MUST_CHECK bool lines_feed(Lines *lines, const char *at, const char *end, Fault *fault);
MUST_CHECK bool lines_finish(Lines *lines, Fault *fault);
void lines_clear(Lines *lines);
