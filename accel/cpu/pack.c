#include "accel/cpu/pack.h"

#include <string.h>

#include "accel/simd/specialised.h"

enum {
    SIGNED_BYTE_BIAS = 128
};

typedef struct {
    double norm;
    double sum;
} RowTotals;

/* The size of one feature. */
typedef enum {
    AS_BYTE = 1,
    AS_SHORT = 2,
    AS_FLOAT = 4,
    AS_DOUBLE = 8,
} Encoding;

static Encoding encoding_of(const AccelData *data)
{
    return data->kernels->word_bytes / features_per_word(data);
}

static double square(double value)
{
    return value * value;
}

SPECIALISED RowTotals scatter_integers(Encoding encoding, const AccelData *data, uint32_t row,
                                       uint8_t *words, size_t stride, uint8_t bias)
{
    const AccelMatrix x = data->x;
    const uint32_t *feature = data->feature.bytes;
    const double per_step = data->per_step;
    uint32_t norm = 0, sum = 0, per_word = sizeof(uint32_t) / encoding;
    for (uint64_t e = x.start[row], end = x.start[row + 1]; e < end; e++) {
        uint32_t place = feature[x.column[e]], steps = (int32_t)(x.value[e] * per_step + 0.5);
        words[place / per_word * stride + place % per_word * encoding] = steps - bias;
        norm += steps * steps;
        sum += steps;
    }
    return (RowTotals){norm, sum};
}

SPECIALISED RowTotals scatter_reals(Encoding encoding, const AccelData *data, uint32_t row,
                                    uint8_t *words, size_t stride)
{
    const AccelMatrix x = data->x;
    const uint32_t *feature = data->feature.bytes;
    const double *centre = data->centre.bytes;
    const size_t spare = data->words; /* where rare features go, which is quicker than a test */
    for (size_t w = 0; centre && w < spare; w++)
        store_word(words + w * stride, 0, encoding, -centre[w]);

    /* The norm is that of the rounded values, so that a row's distance from itself is nil. */
    double norm = 0;
    for (uint64_t e = x.start[row], end = x.start[row + 1]; e < end; e++) {
        size_t place = feature[x.column[e]];
        uint8_t *word = words + smaller(place, spare) * stride;
        store_word(word, 0, encoding, centre ? x.value[e] - centre[place] : x.value[e]);
        norm += centre ? 0 : square(load_word(word, 0, encoding));
    }
    for (size_t w = 0; centre && w < spare; w++)
        norm += square(load_word(words + w * stride, 0, encoding));
    return (RowTotals){norm, 0};
}

/* Writes a row's entries into words that lie `stride` bytes apart. */
static RowTotals scatter(const AccelData *data, uint32_t row, uint8_t *words, size_t stride,
                         uint8_t bias)
{
    switch (encoding_of(data)) {
    case AS_BYTE:
        return scatter_integers(AS_BYTE, data, row, words, stride, bias);
    case AS_SHORT:
        return scatter_integers(AS_SHORT, data, row, words, stride, bias);
    case AS_FLOAT:
        return scatter_reals(AS_FLOAT, data, row, words, stride);
    default:
        return scatter_reals(AS_DOUBLE, data, row, words, stride);
    }
}

static uint8_t tile_bias(const AccelData *data)
{
    return encoding_of(data) == AS_BYTE ? SIGNED_BYTE_BIAS : 0;
}

/* Row r's flag is byte r / 16 of 32-bit lane r % 16: shifts alone then put the counts in order. */
static void pack_flag_tile(const AccelData *data, const uint32_t *rows, size_t count, void *tile)
{
    enum {
        LANES = FLAG_LINE_BYTES / sizeof(uint32_t)
    };
    const AccelMatrix x = data->x;
    const uint32_t *feature = data->feature.bytes;
    memset(tile, 0, tile_bytes(data));
    for (size_t r = 0; r < count; r++) {
        uint8_t *flags = (uint8_t *)tile + LINE_BYTES + r % LANES * sizeof(uint32_t) + r / LANES;
        size_t set = 0;
        for (uint64_t e = x.start[rows[r]], end = x.start[rows[r] + 1]; e < end; e++)
            set += flags[feature[x.column[e]] * FLAG_LINE_BYTES] = x.value[e] != 0;
        store_word(tile, r, sizeof(float), curve_term(&data->shape.curve, (double)set));
    }
}

static void pack_flag_sheaf(const AccelData *data, uint32_t vector, void *sheaf)
{
    const AccelMatrix x = data->x;
    const uint32_t *feature = data->feature.bytes;
    uint32_t *count = sheaf, *offsets = count + 2, set = 0;
    for (uint64_t e = x.start[vector], end = x.start[vector + 1]; e < end; e++) {
        offsets[set] = LINE_BYTES + feature[x.column[e]] * FLAG_LINE_BYTES;
        set += x.value[e] != 0;
    }
    store_word(sheaf, 1, sizeof(float), curve_term(&data->shape.curve, set));
    while (set % FLAGS_AT_ONCE)
        offsets[set++] = LINE_BYTES + data->words * FLAG_LINE_BYTES;
    *count = set;
}

void pack_tile(const AccelData *data, const uint32_t *rows, size_t count, void *tile)
{
    if (data->shape.measure == MEASURE_FLAGS) {
        pack_flag_tile(data, rows, count, tile);
        return;
    }
    size_t word_bytes = data->kernels->word_bytes;
    uint8_t *lines = (uint8_t *)tile + LINE_BYTES, bias = tile_bias(data);
    memset(tile, 0, LINE_BYTES);
    memset(lines, (uint8_t)-bias, data->words * LINE_BYTES);
    for (size_t r = 0; r < count; r++) {
        RowTotals totals = scatter(data, rows[r], lines + r * word_bytes, LINE_BYTES, bias);
        store_word(tile, r, word_bytes, curve_term(&data->shape.curve, totals.norm));
    }
}

/* Gives each record its line, and closes up those that are not needed. */
SPECIALISED void index_records(const AccelData *data, size_t word_bytes, size_t vectors,
                               uint8_t *sheaf)
{
    static const uint8_t ZEROS[GROUP * sizeof(double)];
    size_t size = (1 + vectors) * word_bytes;
    bool keep_zeros = data->shape.measure == MEASURE_DIFFERENCE;
    uint64_t kept = 0;
    for (size_t w = 1, words = data->words; w <= words; w++) {
        uint8_t record[sizeof(double) + sizeof ZEROS];
        uint64_t offset = w * LINE_BYTES;
        memcpy(record, sheaf + w * size, size);
        memcpy(record, &offset, word_bytes);
        memcpy(sheaf + (1 + kept) * size, record, size);
        kept += keep_zeros | (memcmp(record + word_bytes, ZEROS, size - word_bytes) != 0);
    }
    memcpy(sheaf, &kept, word_bytes);
}

void pack_sheaf(const AccelData *data, const uint32_t *vectors, size_t count, void *sheaf)
{
    if (data->shape.measure == MEASURE_FLAGS) {
        pack_flag_sheaf(data, *vectors, sheaf);
        return;
    }
    size_t word_bytes = data->kernels->word_bytes, width = data->shape.sheaf_vectors;
    size_t record_bytes = (1 + width) * word_bytes;
    memset(sheaf, 0, data->shape.sheaf_bytes);
    for (size_t v = 0; v < count; v++) {
        uint8_t *words = (uint8_t *)sheaf + record_bytes + (1 + v) * word_bytes;
        RowTotals totals = scatter(data, vectors[v], words, record_bytes, 0);
        double term = curve_term(&data->shape.curve, totals.norm) + tile_bias(data) * totals.sum;
        store_word(sheaf, 1 + v, word_bytes, term);
    }

    if (word_bytes == sizeof(double))
        index_records(data, sizeof(double), width, sheaf);
    else if (width == 1)
        index_records(data, sizeof(float), 1, sheaf);
    else
        index_records(data, sizeof(float), GROUP, sheaf);
}
