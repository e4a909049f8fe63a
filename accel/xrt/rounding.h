/* A matrix rounded to 16 bits, in the form that hls/rtl/contract.h describes. */
#pragma once

#include "accel/xrt/frame.h"

typedef struct {
    const AccelMatrix *x;
    unsigned threads;
    const bool *chosen; /* NULL for all rows; else only these take room, two lanes for a value */
    Frame *frame;
    int16_t *matrix; /* begins on a page, and fills whole ones */
    size_t bytes;
    size_t words;         /* in the longest row */
    Rows16Entry *entries; /* by row, without weights */
    double value_unit;    /* what 1 stands for in one of the card's kernel values */
} RoundedRows;

/* These fail as ACCEL_UNSUPPORTED if the matrix is beyond the kernel's range. */

/* Gives each row its room in the matrix. The kernel is RBF or linear. Clear it in any case. */
MUST_CHECK bool rounded_init(RoundedRows *rounded, const AccelMatrix *x, const AccelKernel *kernel,
                             unsigned threads, AccelError *error);
/* The same for some of another's rows, which get four more bits. */
MUST_CHECK bool rounded_init_finer(RoundedRows *rounded, const RoundedRows *coarse,
                                   const bool *chosen, AccelError *error);
/* Fills that room for the rows from `first` up to `end`. */
MUST_CHECK bool round_rows(RoundedRows *rounded, size_t first, size_t end, AccelError *error);
void rounded_clear(RoundedRows *rounded);

/* The bytes of the matrix before this row, which may be x->rows. */
static inline size_t rounded_offset(const RoundedRows *rounded, size_t row)
{
    return row < rounded->x->rows ? (size_t)rounded->entries[row].first_word * WORD_BYTES
                                  : rounded->bytes;
}
