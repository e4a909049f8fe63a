/* Checks labels and counts the rows of each class. */
#pragma once

#include "core/data/diagnostic.h"
#include "core/data/storage.h"

#define LABEL_MAX_BYTES 256

/* Starts as {.max_classes}. */
typedef struct {
    size_t max_classes;
    LabelKind kind;
    Quoted first;       /* the label that settled the kind */
    GPtrArray *classes; /* in order of first appearance; NULL if there are none or too many */
    GHashTable *find;   /* from a number or a name to its class; NULL likewise */
} ClassCounter;

void class_counter_clear(ClassCounter *counter);

/* A label as it is written and, if it is a number, its value. */
typedef struct {
    LabelKind kind;
    const char *begin;
    const char *end;
    double value;
} Label;

/* Counts one row, and sets the label's value to what stands for it in y. The labels must be all
 * numbers or all text. */
MUST_CHECK bool class_counter_add(ClassCounter *counter, Label *label, Fault *fault);

/* Writes SECTION_CLASS and SECTION_NAME. */
MUST_CHECK bool class_counter_write(const ClassCounter *counter, Spool sections[SECTION_COUNT],
                                    Fault *fault);
