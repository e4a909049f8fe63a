/* An RBF model's vectors rounded to small integers, and its decision functions computed from them.
 *
 * Each vector and row gets a step of its own, and is rounded at random, so that the errors are
 * independent whatever the data. */
#pragma once

#include "core/decide/frame.h"

enum {
    ROUNDED_ROWS = 32,            /* in a panel */
    ROUNDED_GROUP = 6,            /* vectors that meet them together */
    ROUNDED_BLOCK = 48,           /* vectors whose terms are summed in float32 */
    ROUNDED_SPAN = FRAME_PADDING, /* features whose bytes are summed in 16 bits */
    ROUNDED_MOST_WIDTH = 1 << 16, /* beyond which 32-bit sums could overflow */
};

typedef enum {
    ROUNDED_BYTES,
    ROUNDED_SHORTS,
    ROUNDED_TYPES,
} RoundedType;

/* A vector's share in an exponent: (product * step + offset) * the row's step + term. */
typedef struct {
    float step, offset, term;
} RoundedScale;

/* Vectors stand in slots. Each class begins a new group, and spare slots weigh nothing. */
typedef struct {
    RoundedType type;
    const Frame *frame;
    size_t classes;
    size_t *class_start; /* classes + 1 slots */
    int32_t *words;      /* by group, then by word, then by vector */
    RoundedScale *scales;
    /* By group, then by output, then by vector, in units of the largest coefficient. After a
     * class's classes - 1 outputs comes one more: (the vector's largest coefficient * its step)^2.
     */
    float *coef;
} RoundedVectors;

/* What rounding made of a row. */
typedef struct {
    double step;
    double norm;  /* squared; infinite if the row is too long to round */
    double error; /* the squared distance by which it moved */
} RoundedRow;

/* Up to ROUNDED_ROWS rows, a lane each. It serves one thread, and starts as zeros but for the
 * caller's two arrays. */
typedef struct {
    _Alignas(64) float step[ROUNDED_ROWS]; /* these two are for an exponent in base 2 */
    float term[ROUNDED_ROWS];
    int32_t start[ROUNDED_ROWS]; /* of a row's integer sums */
    RoundedRow rows[ROUNDED_ROWS];
    size_t count;
    int32_t (*words)[ROUNDED_ROWS]; /* rounded_words() of them */
    void *room;                     /* from rounded_room() */
} RoundedPanel;

/* Working space for the rounding of one row after another. For free(). */
static inline void *rounded_room(const Frame *frame)
{
    return aligned_zeros(
        (frame->padded + divide_up(frame->columns, FRAME_PADDING) * FRAME_PADDING) *
        sizeof(double));
}

static inline size_t rounded_words(size_t width, RoundedType type)
{
    return divide_up(width, type == ROUNDED_BYTES ? 4 : 2);
}

/* With room for the words with which its sums begin. */
static inline size_t rounded_vector_words(size_t width, RoundedType type)
{
    return rounded_words(width, type) +
           (type == ROUNDED_BYTES ? divide_up(width, ROUNDED_SPAN) : 1);
}

/* The work that is compiled for each instruction set. Arrays are aligned to 64 bytes. */
typedef struct {
    /* Fills in a slot's words and scale. `noise` is like the frame's dither, but the vector's own.
     */
    RoundedRow (*round_vector)(RoundedVectors *vectors, size_t slot, const AccelMatrix *x,
                               size_t row, const float *noise, void *room);
    void (*round_rows)(RoundedPanel *panel, const RoundedVectors *vectors, const AccelMatrix *z,
                       const uint32_t *rows, size_t count);
    /* sums[o][lane] += the sum over a class's vectors of coef[o] K, or for the last o of coef[o]
     * K^2. */
    void (*sum)(const RoundedPanel *panel, const RoundedVectors *vectors, size_t class,
                double (*sums)[ROUNDED_ROWS]);
} RoundedKernels;

extern const RoundedKernels rounded_avx2_f32, rounded_avx512_f32, rounded_winograd;
