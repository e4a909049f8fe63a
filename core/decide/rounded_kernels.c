/* RoundedKernels, compiled for each instruction set that multiplies small integers. */
#include "core/decide/rounded.h"

#include "accel/simd/functions.h"
#include "core/decide/rounding.h"

enum {
    LINE_VECS = ROUNDED_ROWS / LANES,
};

/* Keeps the squares of kernel values from being subnormal, which is slow. */
static const float LEAST_SQUARE = 0x1p-60F;

/* A vector's exponent, and later its kernel value, with each of the panel's rows. */
typedef Vec Line[LINE_VECS];

/* `k` is the strip's first Vec. */
SPECIALISED void set_exponents(const RoundedPanel *panel, size_t k, const RoundedScale *scales,
                               const Bits products[SUMS], Line exponents[TILE_VECTORS])
{
    const Vec *step = (const Vec *)panel->step + k, *term = (const Vec *)panel->term + k;
    UNROLLED
    for (size_t v = 0; v < TILE_VECTORS; v++) {
        const RoundedScale scale = scales[v];
        UNROLLED
        for (size_t s = 0; s < STRIP_VECS; s++) {
            Vec product = __builtin_convertvector(products[v * STRIP_VECS + s], Vec);
            exponents[v][k + s] =
                (product * scale.step + scale.offset) * step[s] + (term[s] + scale.term);
        }
    }
}

/* A strip stays in the first cache while all the block's vectors pass it. */
SPECIALISED void measure_block(RoundedType type, const RoundedPanel *panel,
                               const RoundedVectors *vectors, size_t first, size_t count,
                               Line exponents[])
{
    size_t width = vectors->frame->width, length = rounded_vector_words(width, type);
    const RoundedScale *scales = vectors->scales + first;
    const TileWords *tiles = (const TileWords *)(vectors->words + first * length);
    const StripWords *strip = (const StripWords *)panel->words;
    for (size_t k = 0; k < LINE_VECS; k += STRIP_VECS, strip += rounded_row_words(width, type)) {
        size_t words = k * LANES < panel->count ? rounded_words(width, type) : 0;
        const TileWords *tile = tiles;
        for (size_t v = 0; v < count; v += TILE_VECTORS, tile += length) {
            Bits products[SUMS];
            (type == ROUNDED_BYTES ? multiply_bytes : multiply_shorts)(tile, strip, words,
                                                                       products);
            set_exponents(panel, k, scales + v, products, exponents + v);
        }
    }
}

/* Its loops need every register, so it stays a function of its own. */
__attribute__((noinline)) static void measure(const RoundedPanel *panel,
                                              const RoundedVectors *vectors, size_t first,
                                              size_t count, Line exponents[])
{
    if (vectors->type == ROUNDED_BYTES)
        measure_block(ROUNDED_BYTES, panel, vectors, first, count, exponents);
    else
        measure_block(ROUNDED_SHORTS, panel, vectors, first, count, exponents);
}

static void exponents_to_values(Line lines[], size_t count)
{
    for (size_t v = 0; v < count; v++) {
        UNROLLED
        for (size_t k = 0; k < LINE_VECS; k++)
            lines[v][k] = vec_exp2(lines[v][k], 1);
    }
}

static void add_to_sums(double sums[ROUNDED_ROWS], const Line total)
{
    for (size_t r = 0; r < ROUNDED_ROWS; r++)
        sums[r] += ((const float *)total)[r];
}

/* Adds to sums[0], and perhaps the squares to sums[1]. Each group is summed first, so that a term
 * is rounded fewer times. */
SPECIALISED void weigh(bool with_squares, Line values[], size_t count, const float *coef,
                       size_t outputs, double (*sums)[ROUNDED_ROWS])
{
    Line total = {0}, squares = {0};
    for (size_t first = 0; first < count; first += ROUNDED_GROUP, coef += ROUNDED_GROUP * outputs) {
        Line sum = {0};
        UNROLLED
        for (size_t v = 0; v < ROUNDED_GROUP; v++) {
            UNROLLED
            for (size_t k = 0; k < LINE_VECS; k++) {
                Vec value = values[first + v][k];
                sum[k] += coef[v] * value;
                if (with_squares)
                    squares[k] += coef[ROUNDED_GROUP + v] * (value * value + LEAST_SQUARE);
            }
        }
        UNROLLED
        for (size_t k = 0; k < LINE_VECS; k++)
            total[k] += sum[k];
    }
    add_to_sums(sums[0], total);
    if (with_squares)
        add_to_sums(sums[1], squares);
}

static void sum(const RoundedPanel *panel, const RoundedVectors *vectors, size_t class,
                double (*sums)[ROUNDED_ROWS])
{
    size_t outputs = vectors->classes, last = outputs - 2, end = vectors->class_start[class + 1];
    for (size_t first = vectors->class_start[class]; first < end; first += ROUNDED_BLOCK) {
        Line values[ROUNDED_BLOCK];
        size_t count = smaller(end - first, ROUNDED_BLOCK);
        const float *coef = vectors->coef + first * outputs;
        measure(panel, vectors, first, count, values);
        exponents_to_values(values, count);
        for (size_t o = 0; o < last; o++)
            weigh(false, values, count, coef + o * ROUNDED_GROUP, outputs, sums + o);
        weigh(true, values, count, coef + last * ROUNDED_GROUP, outputs, sums + last);
    }
}

const RoundedKernels VARIANT = {round_vector, round_rows, sum};
