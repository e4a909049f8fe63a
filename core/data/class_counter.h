/* Checks labels and counts the rows of each class. */
#pragma once

#include "core/data/storage.h"

#define LABEL_MAX_BYTES 256

typedef struct ClassCounter ClassCounter;

ClassCounter *class_counter_new(size_t max_classes);
void class_counter_free(ClassCounter *counter);

/* A label as it is written and, if it is a number, its value. */
typedef struct {
    LabelKind kind;
    const char *begin;
    const char *end;
    double value;
} Label;

/* Counts one row, and sets the label's value to what stands for it in y. All of a counter's labels
 * must be of one kind. */
MUST_CHECK bool class_counter_add(ClassCounter *counter, Label *label, Fault *fault);

LabelKind class_counter_kind(const ClassCounter *counter);
/* Writes SECTION_CLASS and SECTION_NAME. */
MUST_CHECK bool class_counter_write(const ClassCounter *counter, Spool sections[SECTION_COUNT],
                                    Fault *fault);
