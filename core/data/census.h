/* Checks labels and counts the rows of each class. */
#pragma once

#include "core/data/storage.h"

#define LABEL_MAX_BYTES 256

typedef struct Census Census;

Census *census_new(size_t max_classes);
void census_free(Census *census);

/* Each counts one row, and gives what stands for its label in y. All of a census's labels must be
 * of one kind. */
MUST_CHECK bool census_number(Census *census, const char *begin, const char *end, double *label,
                              Fault *fault);
MUST_CHECK bool census_text(Census *census, const char *begin, const char *end, double *label,
                            Fault *fault);

LabelKind census_kind(const Census *census);
/* Writes SECTION_CLASS and SECTION_NAME. */
MUST_CHECK bool census_write(const Census *census, Spool sections[SECTION_COUNT], Fault *fault);
