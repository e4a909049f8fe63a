#include "accel/cpu/pack.h"

#include <string.h>

#include "accel/simd/specialised.h"

enum { SIGNED_BYTE_BIAS = 128 };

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
    bool integer = data->shape.measure == MEASURE_INTEGER;
    return data->kernels->word_bytes / (integer ? data->kernels->integers_per_word : 1);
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
    double norm = 0;
    for (uint64_t e = x.start[row], end = x.start[row + 1]; e < end; e++) {
        double value = encoding == AS_FLOAT ? (float)x.value[e] : x.value[e];
        store_word(words + feature[x.column[e]] * stride, 0, encoding, value);
        norm += value * value;
    }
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

void pack_tile(const AccelData *data, const uint32_t *rows, size_t count, void *tile)
{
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
