#include "hls/rtl/twin.h"

#include <math.h>
#include <stdbool.h>
#include <string.h>
#include <sys/param.h>

/* The values. */

static int32_t coarse[1024], middle[512], fine[512];

__attribute__((constructor)) static void fill_tables(void)
{
    for (int i = 0; i < 1024; i++)
        coarse[i] = (int32_t)lround(exp2(30 - i / 0x1p10));
    for (int i = 0; i < 512; i++) {
        middle[i] = (int32_t)lround(0x1p30 - exp2(30 - i / 0x1p19));
        fine[i] = (int32_t)lround(0x1p30 - exp2(30 - i / 0x1p28));
    }
}

int32_t twin_power(int64_t x)
{
    x = MAX(x, 0);
    int64_t whole = x >> ROWS16_PRODUCT_BITS, power = coarse[x >> 18 & 1023];
    int64_t loss = middle[x >> 9 & 511] + fine[x & 511];
    return whole > ROWS16_RBF_BITS ? 0 : (int32_t)((power - ((power >> 8) * loss >> 22)) >> whole);
}

static int32_t kernel_value(const int16_t *matrix, const uint32_t *scalars, const Rows16Entry *a,
                            const Rows16Entry *b)
{
    const int16_t *x = matrix + (size_t)a->first_word * ROWS16_LANES;
    const int16_t *z = matrix + (size_t)b->first_word * ROWS16_LANES;
    int64_t dot = 0;
    for (size_t i = 0; i < (size_t)scalars[ROWS16_WORDS] * ROWS16_LANES; i++)
        dot += (int32_t)(x[i] * z[i]);
    int64_t product = dot * a->step * b->step >> (a->shift + b->shift);
    if (scalars[ROWS16_MODE] & ROWS16_RBF)
        return twin_power((int64_t)a->half_norm + (int64_t)b->half_norm - product);
    return (int32_t)product;
}

void twin_run(Rows16Size size, void *const *buffers, const uint32_t *scalars)
{
    const Rows16Entry *held = buffers[ROWS16_HELD], *streamed = buffers[ROWS16_STREAMED];
    int64_t *sums = buffers[ROWS16_RESULTS];
    int32_t *values = buffers[ROWS16_RESULTS];
    size_t rows = scalars[ROWS16_STREAMED_COUNT];
    memset(buffers[ROWS16_RESULTS], 0, rows16_result_words(scalars, size.vectors) * WORD_BYTES);
    for (size_t r = 0; r < rows; r++)
        for (size_t v = 0; v < scalars[ROWS16_HELD_COUNT]; v++) {
            int32_t value = kernel_value(buffers[ROWS16_MATRIX], scalars, &held[v], &streamed[r]);
            if (scalars[ROWS16_MODE] & ROWS16_SUMMED)
                sums[r] += (int64_t)value * held[v].weight >> ROWS16_TERM_SHIFT;
            else
                values[(v / size.vectors * rows + r) * size.vectors + v % size.vectors] = value;
        }
    twin_report(size, buffers, scalars);
}

void twin_report(Rows16Size size, void *const *buffers, const uint32_t *scalars)
{
    Rows16Report *words = buffers[ROWS16_RESULTS];
    words[rows16_result_words(scalars, size.vectors)] =
        (Rows16Report){.cycles = twin_cycles(size, scalars), .vectors = size.vectors};
}

/* The time. The tile takes rows at a steady pace, so only the writer can make a launch wait. */

enum {
    GROUP_COLUMNS = ROWS16_LEAST_ROW_CYCLES,
    BURST_WORDS = 16,
    WORD_SUMS = WORD_BYTES / sizeof(int64_t),
    WORD_VALUES = WORD_BYTES / sizeof(int32_t),
    WORD_ENTRIES = WORD_BYTES / sizeof(Rows16Entry),
    /* Cycles from the start until the first row's first word leaves the feeder. */
    FIRST_WORD_CYCLES = 14,
    /* From a row's last word until it has left the tile, beside one for each group. */
    TILE_CYCLES = 35,
    /* From then until the writer has its first values, its sum, or the news that it is the last. */
    VALUES_CYCLES = 3,
    SUM_CYCLES = 5,
    FLUSH_CYCLES = 7,
    /* From the end of the last burst until the count stops. */
    CLOSING_CYCLES = 2,
};

static uint64_t chunk_rows(Rows16Size size, const uint32_t *scalars)
{
    return scalars[ROWS16_MODE] & ROWS16_SUMMED ? size.sum_rows : scalars[ROWS16_STREAMED_COUNT];
}

/* The cycle in which this pass's result for this streamed row leaves the tile. */
static uint64_t result_cycle(Rows16Size size, const uint32_t *scalars, uint64_t pass, uint64_t row)
{
    uint64_t held = scalars[ROWS16_HELD_COUNT], words = scalars[ROWS16_WORDS];
    uint64_t most = chunk_rows(size, scalars), chunk = row / most;
    uint64_t rows = MIN(most, scalars[ROWS16_STREAMED_COUNT] - chunk * most);
    uint64_t before = chunk * (held + rows16_passes(scalars, size.vectors) * most) +
                      MIN(held, (pass + 1) * size.vectors) + pass * rows + row % most;
    return FIRST_WORD_CYCLES + before * MAX(words, GROUP_COLUMNS) + words - 1 + TILE_CYCLES +
           size.vectors / GROUP_COLUMNS;
}

/* The cycle from which the writer has this word of the results. */
static uint64_t word_cycle(Rows16Size size, const uint32_t *scalars, uint64_t word)
{
    uint64_t rows = scalars[ROWS16_STREAMED_COUNT], row_words = size.vectors / WORD_VALUES;
    if (scalars[ROWS16_MODE] & ROWS16_SUMMED)
        return SUM_CYCLES + result_cycle(size, scalars, rows16_passes(scalars, size.vectors) - 1,
                                         MIN((word + 1) * WORD_SUMS, rows) - 1);
    return VALUES_CYCLES + word % row_words +
           result_cycle(size, scalars, word / row_words / rows, word / row_words % rows);
}

/* Whole bursts come further apart than they last, so only the last of them can delay the rest. */
uint64_t twin_cycles(Rows16Size size, const uint32_t *scalars)
{
    uint64_t words = rows16_result_words(scalars, size.vectors), rest = words % BURST_WORDS;
    if (words == 0)
        return 1;
    uint64_t end = words > rest ? word_cycle(size, scalars, words - rest - 1) + BURST_WORDS + 1 : 0;
    uint64_t flush =
        FLUSH_CYCLES + result_cycle(size, scalars, rows16_passes(scalars, size.vectors) - 1,
                                    scalars[ROWS16_STREAMED_COUNT] - 1);
    return (rest ? MAX(end, flush) + rest + 1 : end) + CLOSING_CYCLES;
}

uint64_t twin_words_read(Rows16Size size, const uint32_t *scalars)
{
    uint64_t held = scalars[ROWS16_HELD_COUNT], rows = scalars[ROWS16_STREAMED_COUNT];
    if (held == 0 || rows == 0)
        return 0;
    uint64_t chunks = howmany(rows, chunk_rows(size, scalars));
    uint64_t passes = rows16_passes(scalars, size.vectors);
    return (chunks * held + passes * rows) * scalars[ROWS16_WORDS] +
           chunks * howmany(held, WORD_ENTRIES) + passes * howmany(rows, WORD_ENTRIES);
}
