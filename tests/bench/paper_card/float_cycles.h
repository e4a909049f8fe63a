/* The cycles that hls/meter.h models for a launch of a float row kernel, without running it. */
#pragma once

#include "accel/sizes.h"
#include "hls/design.h"
#include "hls/meter.h"

static inline uint64_t float_cycles(size_t value_bytes, const uint32_t *scalars)
{
    const uint64_t row_interval = 4;
    uint64_t rows = (uint64_t)scalars[ROWS_GROUPS] * GROUP_ROWS, words = scalars[ROWS_WORDS];
    uint64_t count = scalars[ROWS_COUNT], passes = divide_up(count * value_bytes, PASS_BYTES);
    uint64_t written = scalars[ROWS_FUSED] ? 0 : rows * PASS_BYTES / WORD_BYTES;
    uint64_t pass = larger(rows * words + written, rows * row_interval);
    uint64_t totals = scalars[ROWS_FUSED] ? 2 * rows + DEPTH_ON_CHIP + DEPTH_MEMORY : 0;
    return divide_up(WEIGHT_FIRST_COEF + count, DOUBLE_LANES) + DEPTH_MEMORY + count * words +
           passes * (DEPTH_MEMORY + pass + DEPTH_DATAFLOW) + totals;
}
