/* Checks labels and counts the rows of each class. */
#pragma once

#include "core/data/storage.h"

#define LABEL_MAX_BYTES 256

typedef struct Census Census;

Census *census_new(size_t max_classes);
void census_free(Census *census);

/* A label as it is written and, if it is a number, its value. */
typedef struct {
    LabelKind kind;
    const char *begin;
    const char *end;
    double value;
} Label;

/* Counts one row, and sets the label's value to what stands for it in y. All of a census's labels
 * must be of one kind. */
MUST_CHECK bool census_add(Census *census, Label *label, Fault *fault);

LabelKind census_kind(const Census *census);
/* Writes SECTION_CLASS and SECTION_NAME. */
MUST_CHECK bool census_write(const Census *census, Spool sections[SECTION_COUNT], Fault *fault);
