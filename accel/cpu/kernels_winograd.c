/* The dense layout's measures by Winograd's products, for AVX-512 alone. The triples are of words,
 * from a row's or a block's first on. */
#include "accel/cpu/byte_blocks.h"
#include "accel/simd/integer_triples.h"

SPECIALISED void multiply(Products products, size_t count, const Vec *strip, const Word *panel,
                          size_t stride, const char *ahead, Bits *sums)
{
    const Factors factors = {.x = panel,
                             .vectors = GROUP,
                             .vector_stride = stride,
                             .word_stride = 1,
                             .z = (const Bits *)strip,
                             .vecs = STRIP_VECS};
    multiply_triples(products, factors, count, ahead, BYTES_AHEAD, sums);
}

SPECIALISED void measure_whole(Measure measure, Products products, size_t words, const Vec *strip,
                               const Word *panel, const char *ahead, Vec *measures)
{
    Bits sums[SUM_REGISTERS] = {0};
    multiply(products, words, strip + STRIP_VECS, panel + 1, 1 + words, ahead, sums);
    UNROLLED
    for (size_t s = 0; s < SUM_REGISTERS; s++)
        measures[s / STRIP_VECS * LINE_VECS + s % STRIP_VECS] =
            complete(measure, &(Sum){(Vec)sums[s], sums[s]},
                     panel[s / STRIP_VECS * (1 + words)].value, strip[s % STRIP_VECS]);
}

SPECIALISED void strip_of_floats(size_t words, const Vec *strip, const Word *panel,
                                 const char *ahead, Vec *measures)
{
    measure_whole(MEASURE_PRODUCT, REAL_PRODUCTS, words, strip, panel, ahead, measures);
}

SPECIALISED void strip_of_shorts(size_t words, const Vec *strip, const Word *panel,
                                 const char *ahead, Vec *measures)
{
    measure_whole(MEASURE_INTEGER, SHORT_PRODUCTS, words, strip, panel, ahead, measures);
}

SPECIALISED void multiply_bytes(size_t count, const Vec *strip, const Word *panel, size_t stride,
                                const char *ahead, ByteSums *sums)
{
    multiply(BYTE_PRODUCTS, count, strip, panel, stride, ahead, (Bits *)sums);
}

SPECIALISED void strip_of_bytes(size_t words, const Vec *strip, const Word *panel,
                                const char *ahead, Vec *measures)
{
    measure_blocks(multiply_bytes, words, strip, panel, ahead, measures);
}

static void measure_floats(const TileShape *shape, const void *tile, const void *panels,
                           size_t count, void *measures)
{
    measure_dense(strip_of_floats, shape, tile, panels, count, measures);
}

static void measure_shorts(const TileShape *shape, const void *tile, const void *panels,
                           size_t count, void *measures)
{
    measure_dense(strip_of_shorts, shape, tile, panels, count, measures);
}

static void measure_bytes(const TileShape *shape, const void *tile, const void *panels,
                          size_t count, void *measures)
{
    measure_dense(strip_of_bytes, shape, tile, panels, count, measures);
}

static double float_cross(void *words, size_t count)
{
    return cross_of_floats(words, count);
}

static double short_cross(void *words, size_t count)
{
    return cross_of_shorts(words, count);
}

/* Each block has a step of its own, so its cross comes out of the words that start its sums. */
static double byte_cross(void *words, size_t count)
{
    for (size_t first = 0; first < count; first += LEAD_WORDS + BLOCK_WORDS) {
        Word *block = (Word *)words + first;
        const void *bytes = block + LEAD_WORDS;
        size_t used = smaller(BLOCK_WORDS, count - first - LEAD_WORDS);
        block[VECTOR_START_WORD].bits -= cross_of_x_bytes(bytes, used);
        block[ROW_START_WORD].bits -= cross_of_z_bytes(bytes, used);
    }
    return 0;
}

const WinogradKernels WINOGRAD_KERNELS[ACCEL_PRECISIONS] = {
    [ACCEL_FLOAT32] = {measure_floats, float_cross},
    [ACCEL_INT16] = {measure_shorts, short_cross},
    [ACCEL_INT8] = {measure_bytes, byte_cross},
};
