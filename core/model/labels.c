#include "core/model/labels.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/compare.h"
#include "core/base/number.h"

const Labels ONE_CLASS_LABELS = {.count = 2, .value = (const double[]){1, -1}};

static bool is_integer(double value)
{
    return fabs(value) <= 0x1p53 && value == trunc(value);
}

json_t *number_json(double value)
{
    if (is_integer(value))
        return json_integer((json_int_t)value);
    return isfinite(value) ? json_real(value) : json_null();
}

json_t *label_json(const Labels *labels, size_t index)
{
    return labels->name ? json_string(labels->name[index]) : number_json(labels->value[index]);
}

const char *label_text(const Labels *labels, size_t index, NumberText *buffer)
{
    if (labels->name)
        return labels->name[index];
    *buffer = number_text(labels->value[index]);
    return buffer->text;
}

static bool spells(const char *text, double value)
{
    double number;
    return number_parse(text, strchr(text, 0), &number) && number == value;
}

size_t labels_find_text(const Labels *labels, const char *text)
{
    size_t i = 0;
    while (i < labels->count &&
           !(labels->name ? g_str_equal(labels->name[i], text) : spells(text, labels->value[i])))
        i++;
    return i;
}

size_t labels_find_number(const Labels *labels, double number)
{
    size_t i = 0;
    while (i < labels->count &&
           !(labels->name ? spells(labels->name[i], number) : labels->value[i] == number))
        i++;
    return i;
}

size_t labels_positive(const Labels *labels)
{
    if (labels->positive != POSITIVE_GREATER)
        return labels->positive == POSITIVE_SECOND;
    if (!labels->name)
        return labels->value[1] > labels->value[0];
    int order = g_ascii_strcasecmp(labels->name[1], labels->name[0]);
    return (order ? order : strcmp(labels->name[1], labels->name[0])) > 0;
}

typedef struct {
    double value;
    size_t place;
} IndexEntry;

struct LabelIndex {
    size_t count;
    IndexEntry entry[]; /* by ascending value */
};

LabelIndex *label_index_new(const double *values, size_t count)
{
    LabelIndex *index = g_malloc(sizeof *index + count * sizeof(IndexEntry));
    index->count = count;
    for (size_t i = 0; i < count; i++)
        index->entry[i] = (IndexEntry){values[i], i};
    qsort(index->entry, count, sizeof(IndexEntry), compare_doubles);
    return index;
}

size_t label_index_find(const LabelIndex *index, double value)
{
    /* Labels come in no order, so the search halves its range without branching. */
    const IndexEntry *first = index->entry;
    for (size_t range = index->count; range > 1; range -= range / 2)
        first += (first[range / 2].value <= value) * (range / 2);
    return index->count && first->value == value ? first->place : index->count;
}

bool labels_distinct(const Labels *labels)
{
    g_autoptr(LabelIndex) index = label_index_new(labels->value, labels->count);
    for (size_t i = 1; i < labels->count; i++)
        if (index->entry[i - 1].value == index->entry[i].value)
            return false;
    return true;
}
