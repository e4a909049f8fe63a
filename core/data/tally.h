/* Checks labels and counts the rows of each class. */
#pragma once

#include "core/data/storage.h"

#define LABEL_MAX_BYTES 256

typedef struct Tally Tally;

Tally *tally_new(size_t max_classes);
void tally_free(Tally *tally);

/* Each counts one row, and gives what stands for its label in y. All of a tally's labels must be
 * of one kind. */
MUST_CHECK bool tally_number(Tally *tally, const char *begin, const char *end, double *label,
                             Fault *fault);
MUST_CHECK bool tally_text(Tally *tally, const char *begin, const char *end, double *label,
                           Fault *fault);

LabelKind tally_kind(const Tally *tally);
/* Writes SECTION_CLASS and SECTION_NAME. */
MUST_CHECK bool tally_write(const Tally *tally, Spool sections[SECTION_COUNT], Fault *fault);
