/* The rounded kernels multiply integers in one of two ways, each with a header that has these:
 *
 *     ROW_LIMITS, VECTOR_LIMITS  by type
 *     longest_sum                the largest squared length among the features of a 16-bit sum
 *     store_vector               puts a vector's words into its lane of a group
 *     row_start_word             what a row's sums begin with
 *     multiply                   a group of vectors by a strip of the rows, in registers */
#pragma once

#include "accel/simd/simd.h"
#include "core/decide/rounded.h"

enum {
    LINE_VECS = ROUNDED_ROWS / LANES,
    STRIP_VECS = 2,
    SUMS = ROUNDED_GROUP * STRIP_VECS,
    BYTE_OFFSET = 127, /* makes a row's bytes unsigned */
};

typedef int32_t Word __attribute__((may_alias));

/* In steps. Rounding may add one to each value. */
typedef struct {
    float value;
    float length; /* of the features that add to one sum, which the product of two lengths bounds */
} Limits;
