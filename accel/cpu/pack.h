/* Turns rows into the tiles and panels of kernels.h. */
#pragma once

#include "accel/cpu/cpu.h"

static inline size_t tile_bytes(const AccelData *data)
{
    size_t line = data->shape.measure == MEASURE_FLAGS ? FLAG_LINE_BYTES : LINE_BYTES;
    return LINE_BYTES + (data->words + 1) * line;
}

/* Encodes every row once, so that packing only has to copy. For data that has no rare features. */
MUST_CHECK bool pack_encode_all(AccelData *data, AccelError *error);

/* With too few rows, the rest are rows of zeros. */
void pack_tile(const AccelData *data, const uint32_t *rows, size_t count, void *tile);
void pack_panel(const AccelData *data, const uint32_t *vectors, size_t count, void *panel);
