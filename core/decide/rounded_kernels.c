/* RoundedKernels, compiled for each instruction set that multiplies small integers. */
#include "core/decide/rounded.h"

#include "accel/simd/functions.h"
#include "core/decide/rounding.h"

/* Keeps the squares of kernel values from being subnormal, which is slow. */
static const float LEAST_SQUARE = 0x1p-60F;

/* A vector's exponent, and later its kernel value, with each of them. */
typedef Vec Line[LINE_VECS];

SPECIALISED void measure_strip(RoundedType type, const RoundedPanel *panel,
                               const RoundedVectors *vectors, size_t slot, size_t strip,
                               Line exponents[ROUNDED_GROUP])
{
    size_t width = vectors->frame->width;
    size_t words = strip * LANES < panel->count ? rounded_words(width, type) : 0;
    const int32_t *group = vectors->words + slot * rounded_vector_words(width, type);
    const RoundedScale *scales = vectors->scales + slot;
    Bits products[SUMS];
    multiply(type, group, panel, words, strip, products);

    UNROLLED
    for (size_t v = 0; v < ROUNDED_GROUP; v++) {
        const RoundedScale scale = scales[v];
        UNROLLED
        for (size_t k = strip; k < strip + STRIP_VECS; k++) {
            Vec product = __builtin_convertvector(products[v * STRIP_VECS + k - strip], Vec);
            exponents[v][k] =
                (product * scale.step + scale.offset) * ((const Vec *)panel->step)[k] +
                (((const Vec *)panel->term)[k] + scale.term);
        }
    }
}

SPECIALISED void measure_block(RoundedType type, const RoundedPanel *panel,
                               const RoundedVectors *vectors, size_t first, size_t count,
                               Line exponents[])
{
    for (size_t v = 0; v < count; v += ROUNDED_GROUP) {
        UNROLLED
        for (size_t strip = 0; strip < LINE_VECS; strip += STRIP_VECS)
            measure_strip(type, panel, vectors, first + v, strip, exponents + v);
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
