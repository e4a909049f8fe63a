/* Sorts scored rows by any number. */
#pragma once

#include "core/evaluate/scorecard.h"

typedef struct {
    double score;
    const ScoredRow *row;
} RankedRow;

/* Writes the rows to `sorted` by falling score, and leaves `rows` in no order. Ties stay in the
 * order of their ScoredRows, which must be the order given. */
void sort_ranked_rows(RankedRow *rows, size_t count, RankedRow *sorted);
