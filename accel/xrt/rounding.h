/* A matrix rounded to 16 bits, in the form that hls/rtl/contract.h describes. */
#pragma once

#include "accel/accel.h"
#include "hls/rtl/contract.h"

typedef struct {
    int16_t *matrix; /* begins on a page, and fills whole ones */
    size_t bytes;
    size_t words;         /* in a row */
    Rows16Entry *entries; /* by row, without weights */
    double value_unit;    /* what 1 stands for in one of the card's kernel values */
} RoundedRows;

typedef struct {
    const AccelMatrix *x;
    const AccelKernel *kernel; /* RBF or linear */
    const uint32_t *slot;      /* by column, from 1 up to `features` */
    size_t features;
    unsigned threads;
} RoundingTask;

static inline size_t rounded_words(size_t features)
{
    return features ? (features + ROWS16_LANES - 1) / ROWS16_LANES : 1;
}

/* Fails as ACCEL_UNSUPPORTED if a row is beyond the kernel's range. To be cleared in any case. */
MUST_CHECK bool round_rows(RoundedRows *rounded, const RoundingTask *task, AccelError *error);
void rounded_clear(RoundedRows *rounded);
