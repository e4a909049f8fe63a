/* The classes that a model tells apart. */
#pragma once

#include <glib.h>
#include <jansson.h>

#include "core/base/fault.h"
#include "core/base/number.h"

/* Which of two classes F1 and the ROC curve are about. */
typedef enum {
    POSITIVE_GREATER, /* the greater number or the later text: 1, not 0; "yes", not "no" */
    POSITIVE_FIRST,
    POSITIVE_SECOND,
} Positive;

/* In the order of the model's decision functions: a decision value above 0 speaks for the earlier
 * class. */
typedef struct {
    size_t count;
    const double *value;     /* distinct; what stands for the class in an array of labels */
    const char *const *name; /* for each class, or NULL if the labels are numbers */
    Positive positive;
    bool reversed; /* two classes, which lists show the other way round: see labels_listed() */
} Labels;

/* The class that users see at this place in a list of classes or of their probabilities. Lists are
 * sorted, though a two-class model has its positive class first. */
static inline size_t labels_listed(const Labels *labels, size_t place)
{
    return labels->reversed ? 1 - place : place;
}

/* 1 inside and -1 outside. */
extern const Labels ONE_CLASS_LABELS;

/* An integer if the number is one, else a real, or null if it is not finite. */
json_t *number_json(double value);

/* A class's label as it went in. */
json_t *label_json(const Labels *labels, size_t index);
/* The same as text, which may lie in `buffer`. */
const char *label_text(const Labels *labels, size_t index, NumberText *buffer);

/* The class of a label as a user gave it, or labels->count: "+1" and 1 are the same class. */
size_t labels_find_text(const Labels *labels, const char *text);
size_t labels_find_number(const Labels *labels, double number);

/* Of two classes. */
size_t labels_positive(const Labels *labels);

bool labels_distinct(const Labels *labels);

/* Finds classes by value, quickly. */
typedef struct LabelIndex LabelIndex;

LabelIndex *label_index_new(const double *values, size_t count);
/* The value's place among those given, or their count if it is not one of them. */
size_t label_index_find(const LabelIndex *index, double value);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LabelIndex, g_free)
