/* The wording that the parsers' faults share. */
#pragma once

#include "core/data/row.h"

typedef struct {
    char text[64];
} Quoted;

/* A user's bytes in double quotes: short, valid UTF-8, with whatever is invisible escaped. */
Quoted quote(const char *begin, const char *end);
Quoted quote_string(const char *text);

/* These put a place in the fault's fields and in its message. They return false. */
bool fault_at_line(Fault *fault, uint64_t line, uint64_t column);
bool fault_at(Fault *fault, const TextLine *line, const char *where);

/* Whether the text is meant as a number, but is NaN, infinite or too large for a double. */
bool spells_non_finite(const char *begin, const char *end);

/* Says why number_parse() refused the text. Returns false. */
bool refuse_number(Fault *fault, const char *begin, const char *end);
