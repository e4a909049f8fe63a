/* For a device with an array of processing elements that takes Gilbert's plain steps by itself, in
 * fixed point, with the linear kernel.
 *
 * The arithmetic is exact, so every implementation gives the same bits. The cache c, ww, lambda
 * and the tolerance have LAMBDA_BITS fractional bits. K is the integer x_i.x_j, plus diagonal[i]
 * where i = j. A product with a fraction is rounded to nearest, halves upward. One step is:
 *
 *     p = the first positive row of least c;  q = the first negative row of greatest c
 *     top = ww - (c_p - c_q);  stop if top <= tolerance ww
 *     bottom = ww - 2 (c_p - c_q) + K_pp + K_qq - 2 K_pq
 *     lambda = min(1, top / bottom), rounded down;  stop if it is 0
 *     c += lambda (K_p - K_q - c);  ww -= lambda (2 top - lambda bottom) */
#pragma once

#include "accel/accel.h"
#include "hls/design.h"

typedef struct {
    size_t rows; /* positives first; both classes have some */
    size_t positives;
    size_t cells;            /* of CELL_FEATURES features, in each row */
    const int16_t *points;   /* of up to 12 bits */
    const int64_t *diagonal; /* 16 K_ii, with its fractional bits, fits in 63 bits */
    uint32_t tolerance;
    int64_t *state; /* c for each row, then ww */
} AccelHulls;

typedef struct {
    uint32_t positive, negative, lambda;
} AccelStep;

struct AccelGilbert {
    /* Advances the state, and lists the steps. It takes fewer than `limit` only if it stops. */
    bool (*advance)(AccelDevice *device, const AccelHulls *hulls, AccelStep *steps, size_t limit,
                    size_t *taken, AccelError *error);
};

/* How many rows of so many cells fit on the chip. */
static inline size_t accel_gilbert_capacity(size_t cells)
{
    if (cells == 0 || cells * CELL_FEATURES > ARRAY_MAX_FEATURES)
        return 0;
    size_t slots = ELEMENT_CELLS / cells;
    return ELEMENTS * (slots < ELEMENT_ROWS ? slots : ELEMENT_ROWS);
}
