/* qsort() would take longer than predicting the rows. So they are sorted by radix on their scores
 * as floats, which leaves it only the few that floats do not tell apart. */
#include "core/evaluate/ranked_row.h"

#include <stdlib.h>
#include <string.h>

#include "accel/specialised.h"
#include "core/base/compare.h"

enum {
    PASSES = 3,
    DIGIT_BITS = 11,
    DIGITS = 1 << DIGIT_BITS,
};

/* It rises as the score falls. */
static uint32_t key_of(const RankedRow *row)
{
    float score = (float)row->score;
    uint32_t bits;
    memcpy(&bits, &score, sizeof bits);
    return bits ^ ((bits >> 31) - 1) >> 1;
}

static size_t digit_of(const RankedRow *row, int pass)
{
    return (key_of(row) >> pass * DIGIT_BITS) % DIGITS;
}

static void sort_by_key(RankedRow *rows, size_t count, RankedRow *sorted)
{
    uint32_t place[PASSES][DIGITS] = {0};
    for (size_t i = 0; i < count; i++) {
        UNROLLED
        for (int pass = 0; pass < PASSES; pass++)
            place[pass][digit_of(&rows[i], pass)]++;
    }
    UNROLLED
    for (int pass = 0; pass < PASSES; pass++) {
        for (uint32_t digit = 0, end = 0; digit < DIGITS; digit++) {
            end += place[pass][digit];
            place[pass][digit] = end - place[pass][digit];
        }
        const RankedRow *from = pass % 2 ? sorted : rows;
        RankedRow *to = pass % 2 ? rows : sorted;
        for (size_t i = 0; i < count; i++)
            to[place[pass][digit_of(&from[i], pass)]++] = from[i];
    }
}

static int by_falling_score(const void *left, const void *right)
{
    const RankedRow *a = left, *b = right;
    return a->score != b->score ? COMPARE(b->score, a->score) : COMPARE(a->row, b->row);
}

void sort_ranked_rows(RankedRow *rows, size_t count, RankedRow *sorted)
{
    sort_by_key(rows, count, sorted);
    for (size_t end = 1; end < count; end++) {
        if (!(sorted[end].score > sorted[end - 1].score))
            continue;
        size_t first = end;
        uint32_t key = key_of(&sorted[end]);
        while (first && key_of(&sorted[first - 1]) == key)
            first--;
        while (end < count && key_of(&sorted[end]) == key)
            end++;
        qsort(sorted + first, end - first, sizeof *sorted, by_falling_score);
    }
}
