/* How rows are moved before they are rounded: centred on the mean of an RBF model's vectors, and
 * scaled so that K(v, z) = exp(-|v - z|^2 / 2). */
#pragma once

#include <stdlib.h>
#include <string.h>

#include "core/base/random.h"
#include "core/decide/functions.h"

enum {
    FRAME_PADDING = 64 /* arrays of features are filled with zeros to a multiple of this */
};

/* Consecutive columns. */
typedef struct {
    uint32_t first, count;
} ColumnRun;

/* Its features are the columns in which some vector has a value. */
typedef struct {
    size_t columns; /* of the vectors */
    ColumnRun *runs;
    size_t run_count;
    size_t width, padded; /* features */
    double scale;
    double *centre; /* by column */
    float
        *dither; /* by feature: noise that is added to a row before rounding, and taken off after */
} Frame;

/* For any instruction set's vectors, and for free(). `bytes` is a multiple of 64. */
static inline void *aligned_zeros(size_t bytes)
{
    void *memory = aligned_alloc(64, bytes);
    return memory ? memset(memory, 0, bytes) : NULL;
}

/* Fails for lack of memory, or if the vectors are all zeros. */
MUST_CHECK bool frame_init(Frame *frame, const DecisionFunctions *functions);
void frame_clear(Frame *frame);

/* From -1/2 to 1/2 for each feature. The padding stays as zeros. */
void frame_draw_noise(const Frame *frame, Random *random, float *noise);
