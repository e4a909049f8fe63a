/* Rows in bytes, for RBF in the dense layout. A word is four features.
 *
 * A row is cut into blocks, each rounded to a step of its own. The processor multiplies unsigned
 * bytes by signed ones, so a byte holds its steps plus BIAS, which reads the same either way. A
 * block begins with its step. Then comes what it starts a sum with, as a vector and as a row, which
 * takes its share of that bias out again. */
#pragma once

#include "accel/cpu/strips.h"
#include "accel/simd/bytes.h"

enum {
    BIAS = 64,
    PER_WORD = 4,
    BLOCK_WORDS = BLOCK_FEATURES / PER_WORD,
};

enum {
    STEP_WORD,
    VECTOR_START_WORD,
    ROW_START_WORD,
    LEAD_WORDS
};

/* Adds the products of `count` words of a strip and of a panel, whose vectors are `stride` apart.
 */
typedef void BlockMultiplier(size_t count, const Vec *strip, const Word *panel, size_t stride,
                             const char *ahead, ByteSums *sums);

/* Adds one block's products to the measures. */
SPECIALISED void measure_block(BlockMultiplier *multiply, const Vec *strip, const Word *panel,
                               size_t stride, size_t words, const char *ahead, Vec *measures)
{
    ByteSums sums[SUM_REGISTERS];
    UNROLLED
    for (size_t s = 0; s < SUM_REGISTERS; s++)
        sums[s] = (ByteSums)(panel[s / STRIP_VECS * stride + VECTOR_START_WORD].bits + (Bits){0}) +
                  (ByteSums)strip[ROW_START_WORD * STRIP_VECS + s % STRIP_VECS];
    multiply(words - LEAD_WORDS, strip + LEAD_WORDS * STRIP_VECS, panel + LEAD_WORDS, stride,
             ahead + LEAD_WORDS * BYTES_AHEAD, sums);
    UNROLLED
    for (size_t s = 0; s < SUM_REGISTERS; s++)
        measures[s / STRIP_VECS * LINE_VECS + s % STRIP_VECS] +=
            __builtin_convertvector(bytes_total(sums[s]), Vec) *
            (panel[s / STRIP_VECS * stride + STEP_WORD].value *
             strip[STEP_WORD * STRIP_VECS + s % STRIP_VECS]);
}

SPECIALISED void measure_blocks(BlockMultiplier *multiply, size_t words, const Vec *strip,
                                const Word *panel, const char *ahead, Vec *measures)
{
    UNROLLED
    for (size_t s = 0; s < SUM_REGISTERS; s++)
        measures[s / STRIP_VECS * LINE_VECS + s % STRIP_VECS] =
            panel[s / STRIP_VECS * (1 + words)].value + strip[s % STRIP_VECS];
    for (size_t w = 1; w <= words; w += LEAD_WORDS + BLOCK_WORDS)
        measure_block(multiply, strip + w * STRIP_VECS, panel + w, 1 + words,
                      smaller(LEAD_WORDS + BLOCK_WORDS, 1 + words - w), ahead + w * BYTES_AHEAD,
                      measures);
}
