/* One sparse row, and its text form, "index:value ...", which LIBSVM's data and models share. */
#pragma once

#include <glib.h>

#include "core/base/fault.h"

#define ROW_MAX_INDEX INT32_MAX /* LIBSVM's own */
#define ROW_MAX_ENTRIES (1 << 22)
#define ROW_ENTRY_MEMORY 48 /* in the row, while it is sorted, and on its way to the disk */

/* Starts as {0}. It keeps its memory from one row to the next. */
typedef struct {
    size_t count;
    size_t capacity;
    uint32_t *column;
    double *value;
} Row;

/* A line without its ending, and its number from 1. */
typedef struct {
    const char *begin;
    const char *end;
    uint64_t number;
} TextLine;

/* Replaces the row with the pairs from `from` to the line's end or a "#", in ascending order of
 * index. Zeros are kept. A fault names the line, column and token. */
MUST_CHECK bool row_parse(Row *row, const TextLine *line, const char *from, Fault *fault);

/* Reads all of the text as one index. */
MUST_CHECK bool row_index_parse(const char *begin, const char *end, uint32_t *index, Fault *fault);

MUST_CHECK bool row_append(Row *row, uint32_t column, double value, Fault *fault);
/* Sorts by column. A column that appears twice is a fault: "duplicate_index". */
MUST_CHECK bool row_sort(Row *row, Fault *fault);

void row_clear(Row *row);
