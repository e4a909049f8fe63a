#include "core/data/row.h"

#include <string.h>

#include "core/base/compare.h"
#include "core/base/memory.h"
#include "core/base/number.h"
#include "core/data/diagnostic.h"
#include "core/data/token.h"

typedef struct {
    uint32_t column; /* first, to be sorted by */
    double value;
} Entry;

static bool grow(Row *row, Fault *fault)
{
    if (row->capacity >= ROW_MAX_ENTRIES)
        return fault_set(fault, ERR_ROW_TOO_LONG, "a row is past the limit of %d entries",
                         ROW_MAX_ENTRIES);
    size_t capacity = MAX(64, 2 * row->capacity);
    if (!TRY_RESIZE(row->column, capacity, fault) || !TRY_RESIZE(row->value, capacity, fault))
        return false;
    row->capacity = capacity;
    return true;
}

bool row_append(Row *row, uint32_t column, double value, Fault *fault)
{
    if (row->count == row->capacity && !grow(row, fault))
        return false;
    row->column[row->count] = column;
    row->value[row->count++] = value;
    return true;
}

void row_clear(Row *row)
{
    g_free(row->column);
    g_free(row->value);
    *row = (Row){0};
}

/* The first entry whose column is not above the one before it, or the count. */
static size_t first_out_of_order(const Row *row)
{
    for (size_t e = 1; e < row->count; e++)
        if (row->column[e] <= row->column[e - 1])
            return e;
    return row->count;
}

bool row_sort(Row *row, Fault *fault)
{
    if (first_out_of_order(row) == row->count)
        return true;

    g_autofree Entry *entries = TRY_ARRAY(Entry, row->count, fault);
    if (!entries)
        return false;
    for (size_t e = 0; e < row->count; e++)
        entries[e] = (Entry){row->column[e], row->value[e]};
    qsort(entries, row->count, sizeof *entries, compare_uint32s);
    for (size_t e = 0; e < row->count; e++) {
        row->column[e] = entries[e].column;
        row->value[e] = entries[e].value;
    }

    size_t repeat = first_out_of_order(row);
    if (repeat < row->count)
        return fault_set(fault, ERR_DUPLICATE_INDEX, "index %u appears twice", row->column[repeat]);
    return true;
}

/* Returns the end of the index, or NULL if there is none or it is too large. */
static inline const char *scan_index(const char *at, const char *end, uint32_t *index)
{
    const char *begin = at;
    uint64_t sum = 0;
    for (; at < end && is_digit(*at); at++) {
        sum = 10 * sum + (*at - '0');
        if (sum > ROW_MAX_INDEX)
            return NULL;
    }
    *index = sum;
    return at > begin ? at : NULL;
}

bool row_index_parse(const char *begin, const char *end, uint32_t *index, Fault *fault)
{
    if (scan_index(begin, end, index) == end)
        return true;
    return fault_set(fault, ERR_BAD_INDEX,
                     "%s is not an index, which is a whole number from 0 to %d",
                     quote(begin, end).text, ROW_MAX_INDEX);
}

/* Returns the start of the next token, or NULL. LIBSVM allows blanks after the colon. */
static const char *scan_real(const char *at, const char *end, double *value)
{
    at = number_scan(skip_blanks(at, end), end, value);
    return at && (ends_row(at, end) || is_blank(*at)) ? skip_blanks(at, end) : NULL;
}

/* The same for a whole pair. Counts, pixels and indicators make up the largest files, so small
 * integers, which need no rounding, are read on the spot. */
G_ALWAYS_INLINE static inline const char *scan_pair(const char *at, const char *end,
                                                    uint32_t *column, double *value)
{
    at = scan_index(at, end, column);
    if (!at || at == end || *at != ':')
        return NULL;
    const char *digits = ++at;
    uint64_t sum = 0;
    for (; at < end && is_digit(*at); at++)
        sum = 10 * sum + (*at - '0');
    if (at == digits || at - digits > EXACT_DIGITS || (at < end && *at != ' '))
        return scan_real(digits, end, value);
    *value = (double)(int64_t)sum;
    return skip_blanks(at, end);
}

/* Says what scan_pair() found wrong. */
static bool refuse_pair(const TextLine *line, const char *token, Fault *fault)
{
    const char *end = token_end(token, line->end);
    const char *colon = memchr(token, ':', end - token);
    uint32_t index;
    if (!colon || colon + 1 == end) {
        fault_set(fault, ERR_BAD_PAIR, "%s is not an index:value pair", quote(token, end).text);
    } else {
        if (row_index_parse(token, colon, &index, fault))
            refuse_number(fault, colon + 1, end);
        fault_prefix(fault, "in %s", quote(token, end).text);
    }
    return fault_at(fault, line, token);
}

/* Points at the second pair that names a column. */
static bool refuse_repeat(const TextLine *line, const char *at, uint32_t column, Fault *fault)
{
    for (unsigned seen = 0;;) {
        const char *token = skip_blanks(at, line->end);
        Entry entry = {0};
        at = scan_pair(token, line->end, &entry.column, &entry.value);
        if (entry.column == column && ++seen == 2) {
            fault_prefix(fault, "in %s", quote(token, token_end(token, at)).text);
            return fault_at(fault, line, token);
        }
    }
}

static bool sort_parsed(Row *row, const TextLine *line, const char *from, Fault *fault)
{
    if (row_sort(row, fault))
        return true;
    if (fault->kind != FAULT_MALFORMED)
        return false;
    return refuse_repeat(line, from, row->column[first_out_of_order(row)], fault);
}

bool row_parse(Row *row, const TextLine *line, const char *from, Fault *fault)
{
    const char *end = line->end;
    size_t count = 0;
    int64_t previous = -1;
    bool ascending = true;
    for (const char *at = skip_blanks(from, end); !ends_row(at, end); count++) {
        if (count == row->capacity && !grow(row, fault))
            return fault_at(fault, line, at);
        const char *next = scan_pair(at, end, &row->column[count], &row->value[count]);
        if (!next)
            return refuse_pair(line, at, fault);
        ascending &= row->column[count] > previous;
        previous = row->column[count];
        at = next;
    }
    row->count = count;
    return ascending || sort_parsed(row, line, from, fault);
}
