/* The kernels of ACCEL_INT8. */
#include "accel/cpu/byte_blocks.h"
#include "accel/cpu/shorts.h"

/* In steps. Half of a block's products must sum to under 2^15, and rounding adds up to 4. */
static const float LONGEST_HALF = 177;
/* Two of these still have a normal product. */
static const float LEAST_STEP = 0x1p-60F;

SPECIALISED void multiply(size_t count, const Vec *strip, const Word *panel, size_t stride,
                          const char *ahead, ByteSums *sums)
{
    for (size_t w = 0; w < count; w++) {
        __builtin_prefetch(ahead + w * BYTES_AHEAD, 0, 2);
        UNROLLED
        for (size_t s = 0; s < SUM_REGISTERS; s++)
            sums[s] = bytes_dot(sums[s], panel[s / STRIP_VECS * stride + w].bits + (Bits){0},
                                (Bits)strip[w * STRIP_VECS + s % STRIP_VECS]);
    }
}

SPECIALISED void measure_strip(size_t words, const Vec *strip, const Word *panel, const char *ahead,
                               Vec *measures)
{
    measure_blocks(multiply, words, strip, panel, ahead, measures);
}

static void measure_tile(const TileShape *shape, const void *tile, const void *panels, size_t count,
                         void *measures)
{
    measure_dense(measure_strip, shape, tile, panels, count, measures);
}

/* The finest at which each feature fits its byte, and each half's sum fits 16 bits: see bytes.h. */
static float choose_step(const Vec block[BLOCK_FEATURES / LANES])
{
    Vec squares = {0}, largest = {0};
    for (size_t k = 0; k < BLOCK_FEATURES / LANES; k++) {
        squares += block[k] * block[k];
        largest = vec_max(largest, block[k] * block[k]);
    }
    float halves[2] = {0};
    for (size_t lane = 0; lane < LANES; lane++)
        halves[lane / 2 % 2] += squares[lane];
    float step = fmaxf(sqrtf(fmaxf(halves[0], halves[1])) / LONGEST_HALF,
                       sqrtf(vec_largest(largest)) / (BIAS - 1));
    return fmaxf(step, LEAST_STEP);
}

static inline Bits all_bytes(int8_t byte)
{
    return (real_bits)((uint8_t)byte * 0x01010101U) + (Bits){0};
}

/* (x + BIAS) (z + BIAS) - x z is BIAS (x + BIAS / 2), and the same of z. */
static real_bits unbias(const Word *words, size_t count)
{
    ByteSums sums = {0};
    for (size_t w = 0; w < count; w++)
        sums = bytes_dot(bytes_dot(sums, all_bytes(BIAS), all_bytes(BIAS / 2)),
                         words[w].bits + (Bits){0}, all_bytes(-BIAS));
    return ((Bits)sums)[0];
}

static double encode_block(const double *values, const double *centre, size_t count, Word *words)
{
    union {
        float at[BLOCK_FEATURES];
        Vec vec[BLOCK_FEATURES / LANES];
    } block = {0};
    for (size_t i = 0; i < count; i++)
        block.at[i] = (float)(values[i] - centre[i]);
    float step = choose_step(block.vec), per_step = 1 / step;

    size_t used = divide_up(count, PER_WORD);
    uint8_t *bytes = (uint8_t *)(words + LEAD_WORDS);
    int32_t norm = 0;
#pragma omp simd reduction(+ : norm)
    for (size_t i = 0; i < used * PER_WORD; i++) {
        int32_t steps = (int32_t)nearbyintf(block.at[i] * per_step);
        bytes[i] = (uint8_t)(steps + BIAS);
        norm += steps * steps;
    }
    words[STEP_WORD].value = step;
    words[VECTOR_START_WORD].bits = words[ROW_START_WORD].bits = unbias(words + LEAD_WORDS, used);
    return (double)step * step * norm;
}

static double encode(const double *values, const double *centre, size_t count, double per_step,
                     void *words)
{
    (void)per_step;
    double norm = 0;
    Word *block = words;
    for (size_t first = 0; first < count;
         first += BLOCK_FEATURES, block += LEAD_WORDS + BLOCK_WORDS)
        norm += encode_block(values + first, centre + first, smaller(BLOCK_FEATURES, count - first),
                             block);
    return norm;
}

const CpuKernels VARIANT = {
    .word_bytes = sizeof(real),
    .value_bytes = sizeof(uint16_t),
    .strip_bytes = STRIP_VECS * sizeof(Vec),
    .integers_per_word = PER_WORD,
    .lead_words = LEAD_WORDS,
    .measure = measure_tile,
    .store = store,
    .add_measures = add_measures,
    .add_stored = add_stored,
    .widen = widen,
    .encode = encode,
    .distance = distance,
};
