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

static uint64_t words_of(const Rows16Entry *entry)
{
    return (uint64_t)entry->last_index + 1;
}

static int32_t kernel_value(const int16_t *matrix, const uint32_t *scalars, const Rows16Entry *a,
                            const Rows16Entry *b)
{
    const int16_t *x = matrix + (size_t)a->first_word * ROWS16_LANES;
    const int16_t *z = matrix + (size_t)b->first_word * ROWS16_LANES;
    int64_t dot = 0;
    for (size_t i = 0; i < MIN(words_of(a), words_of(b)) * ROWS16_LANES; i++)
        dot += (int32_t)(x[i] * z[i]);
    struct {
        int64_t product : ROWS16_WHOLE_PRODUCT_BITS;
    } cut = {(int64_t)((__int128)dot * a->step * b->step >> (a->shift + b->shift))};
    int64_t product = cut.product;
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

const Rows16Report *twin_report(Rows16Size size, void *const *buffers, const uint32_t *scalars)
{
    Rows16Report *report = buffers[ROWS16_RESULTS];
    report += rows16_result_words(scalars, size.vectors);
    *report = (Rows16Report){twin_cycles(size, buffers, scalars), .vectors = size.vectors};
    return report;
}

/* The time. Memory keeps ahead of the tile, so only the writer can make a launch wait. */

enum {
    GROUP_COLUMNS = ROWS16_LEAST_ROW_CYCLES,
    BURST_WORDS = 16,
    WORD_SUMS = WORD_BYTES / sizeof(int64_t),
    WORD_VALUES = WORD_BYTES / sizeof(int32_t),
    WORD_ENTRIES = WORD_BYTES / sizeof(Rows16Entry),
    /* Cycles from the start until the first row's first word leaves the feeder. */
    FIRST_WORD_CYCLES = 14,
    /* From a row's last word until it has left the tile, beside one for each group. */
    TILE_CYCLES = 46,
    /* From then until the writer has its first values, or its sum. */
    VALUES_CYCLES = 3,
    SUM_CYCLES = 5,
    /* The news that a result is the last follows its values, and no sooner than so many words. */
    LEAST_FLUSH_WORDS = 4,
    /* From the end of the last burst until the count stops. */
    CLOSING_CYCLES = 2,
};

typedef struct {
    Rows16Size size;
    const uint32_t *scalars;
    const Rows16Entry *streamed;
    uint64_t rows, passes;
    uint64_t chunk_rows; /* that are streamed for every pass before the next are */
} Launch;

static Launch launch_of(Rows16Size size, void *const *buffers, const uint32_t *scalars)
{
    uint64_t rows = scalars[ROWS16_STREAMED_COUNT];
    return (Launch){size,
                    scalars,
                    buffers[ROWS16_STREAMED],
                    rows,
                    .passes = rows16_passes(scalars, size.vectors),
                    .chunk_rows = scalars[ROWS16_MODE] & ROWS16_SUMMED ? size.sum_rows : rows};
}

/* Of the entries from `first` up to `end`, where each counts as `least` if it has fewer. */
static uint64_t count_words(const Rows16Entry *list, uint64_t first, uint64_t end, uint64_t least)
{
    uint64_t words = 0;
    for (uint64_t e = first; e < end; e++)
        words += MAX(words_of(&list[e]), least);
    return words;
}

static uint64_t stream_cycles(const Launch *launch, uint64_t first, uint64_t end)
{
    return count_words(launch->streamed, first, end, GROUP_COLUMNS);
}

/* The cycle in which this pass's result for this streamed row leaves the tile. */
static uint64_t result_cycle(const Launch *launch, uint64_t pass, uint64_t row)
{
    uint64_t held = launch->scalars[ROWS16_HELD_COUNT], words = launch->scalars[ROWS16_WORDS];
    uint64_t chunk = row / launch->chunk_rows, first = chunk * launch->chunk_rows;
    uint64_t end = MIN(first + launch->chunk_rows, launch->rows);
    uint64_t vectors = chunk * held + MIN(held, (pass + 1) * launch->size.vectors);
    uint64_t holding = words - 1 + (vectors - 1) * MAX(words, GROUP_COLUMNS);
    uint64_t streaming = launch->passes * stream_cycles(launch, 0, first) +
                         pass * stream_cycles(launch, first, end) +
                         stream_cycles(launch, first, row + 1);
    return FIRST_WORD_CYCLES + holding + streaming + TILE_CYCLES +
           launch->size.vectors / GROUP_COLUMNS;
}

/* The cycle from which the writer has this word of the results. */
static uint64_t word_cycle(const Launch *launch, uint64_t word)
{
    uint64_t rows = launch->rows, row_words = launch->size.vectors / WORD_VALUES;
    if (launch->scalars[ROWS16_MODE] & ROWS16_SUMMED)
        return SUM_CYCLES +
               result_cycle(launch, launch->passes - 1, MIN((word + 1) * WORD_SUMS, rows) - 1);
    return VALUES_CYCLES + word % row_words +
           result_cycle(launch, word / row_words / rows, word / row_words % rows);
}

/* Whole bursts come further apart than they last, so only the last of them can delay the rest. */
uint64_t twin_cycles(Rows16Size size, void *const *buffers, const uint32_t *scalars)
{
    uint64_t words = rows16_result_words(scalars, size.vectors), rest = words % BURST_WORDS;
    if (words == 0)
        return 1;
    const Launch launch = launch_of(size, buffers, scalars);
    uint64_t end = words > rest ? word_cycle(&launch, words - rest - 1) + BURST_WORDS + 1 : 0;
    uint64_t flush = VALUES_CYCLES + MAX(size.vectors / WORD_VALUES, LEAST_FLUSH_WORDS) +
                     result_cycle(&launch, launch.passes - 1, launch.rows - 1);
    return (rest ? MAX(end, flush) + rest + 1 : end) + CLOSING_CYCLES;
}

uint64_t twin_words_read(Rows16Size size, void *const *buffers, const uint32_t *scalars)
{
    const Launch launch = launch_of(size, buffers, scalars);
    uint64_t held = scalars[ROWS16_HELD_COUNT], rows = launch.rows;
    if (held == 0 || rows == 0)
        return 0;
    return howmany(rows, launch.chunk_rows) *
               (count_words(buffers[ROWS16_HELD], 0, held, 0) + howmany(held, WORD_ENTRIES)) +
           launch.passes * (count_words(launch.streamed, 0, rows, 0) + howmany(rows, WORD_ENTRIES));
}
