/* The 16-bit row kernel in plain C. It writes the same bits as the SystemVerilog, and counts the
 * cycles that that takes on an ideal memory: one that is always ready, and answers next cycle. */
#pragma once

#include "hls/rtl/contract.h"

/* The parameters of svm_rows16_v2.sv. */
typedef struct {
    unsigned vectors;
    unsigned sum_rows;
} Rows16Size;

#define ROWS16_DEFAULT_SIZE ((Rows16Size){.vectors = 64, .sum_rows = 4096})

/* `results` must begin on a multiple of 1 KiB on the card for the count to be exact. */
uint64_t twin_cycles(Rows16Size size, void *const *buffers, const uint32_t *scalars);
/* Of both lists and the matrix, over all passes. */
uint64_t twin_words_read(Rows16Size size, void *const *buffers, const uint32_t *scalars);

/* Writes only the report. */
const Rows16Report *twin_report(Rows16Size size, void *const *buffers, const uint32_t *scalars);
/* Writes the results and the report. */
void twin_run(Rows16Size size, void *const *buffers, const uint32_t *scalars);

/* 2^-x, where x has ROWS16_PRODUCT_BITS fraction bits, and is taken as 0 if it is negative. */
int32_t twin_power(int64_t x);
