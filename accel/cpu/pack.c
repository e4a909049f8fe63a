#include "accel/cpu/pack.h"

#include <string.h>

#include "accel/specialised.h"

enum {
    SIGNED_BYTE_BIAS = 128
};

/* What a row adds to its measures, in a tile and in a panel. They lead each encoded row. */
enum {
    TILE_TERM,
    PANEL_TERM,
    TERM_COUNT
};

typedef struct {
    double of[TERM_COUNT];
} Terms;

/* Words that lie `stride` bytes apart. They hold zeros at first. */
typedef struct {
    uint8_t *first;
    size_t stride;
} Words;

static bool has_signed_bytes(const AccelData *data)
{
    return features_per_word(data) == sizeof(uint32_t);
}

SPECIALISED Terms encode_integers(size_t per_word, const AccelData *data, uint32_t row, Words words)
{
    const AccelMatrix x = data->x;
    const uint32_t *feature = data->feature.bytes;
    const double per_step = data->per_step;
    uint32_t norm = 0, sum = 0, width = sizeof(uint32_t) / per_word;
    for (RowEntry entry = row_entries(&x, row); next_entry(&entry);) {
        uint32_t place = feature[entry.column], steps = nearest_step(entry.value * per_step);
        words.first[place / per_word * words.stride + place % per_word * width] = steps;
        norm += steps * steps;
        sum += steps;
    }
    double term = curve_term(&data->shape.curve, norm);
    return (Terms){{term, has_signed_bytes(data) ? term + SIGNED_BYTE_BIAS * (double)sum : term}};
}

/* The norm is that of the rounded values, so that a row's distance from itself is nil. */
SPECIALISED Terms encode_reals(size_t size, const AccelData *data, uint32_t row, Words words)
{
    const AccelMatrix x = data->x;
    const uint32_t *feature = data->feature.bytes;
    const size_t spare =
        data->shape.words; /* where rare features go, which is quicker than a test */
    double norm = 0;
    for (RowEntry entry = row_entries(&x, row); next_entry(&entry);) {
        double value = size == sizeof(float) ? (float)entry.value : entry.value;
        store_word(words.first + smaller(feature[entry.column], spare) * words.stride, 0, size,
                   value);
        norm += value * value;
    }
    double term = curve_term(&data->shape.curve, norm);
    return (Terms){{term, term}};
}

static Terms encode(const AccelData *data, uint32_t row, Words words)
{
    if (data->shape.measure == MEASURE_INTEGER)
        return has_signed_bytes(data) ? encode_integers(4, data, row, words)
                                      : encode_integers(2, data, row, words);
    return data->kernels->word_bytes == sizeof(float)
               ? encode_reals(sizeof(float), data, row, words)
               : encode_reals(sizeof(double), data, row, words);
}

static size_t encoded_bytes(const AccelData *data)
{
    return (TERM_COUNT + data->shape.words) * data->kernels->word_bytes;
}

bool pack_encode_all(AccelData *data, AccelError *error)
{
    size_t size = data->kernels->word_bytes, row_bytes = encoded_bytes(data);
    if (!buffer_reserve(&data->encoded, &data->device->budget, data->x.rows, row_bytes, error))
        return false;
#pragma omp parallel for num_threads(threads_for(data, (double)(data->x.rows * row_bytes)))
    for (size_t r = 0; r < data->x.rows; r++) {
        uint8_t *row = memset((uint8_t *)data->encoded.bytes + r * row_bytes, 0, row_bytes);
        Terms terms = encode(data, r, (Words){row + TERM_COUNT * size, size});
        for (size_t t = 0; t < TERM_COUNT; t++)
            store_word(row, t, size, terms.of[t]);
    }
    return true;
}

SPECIALISED void copy_words(size_t size, const uint8_t *from, size_t count, Words words)
{
    for (size_t w = 0; w < count; w++)
        memcpy(words.first + w * words.stride, from + w * size, size);
}

/* Returns the chosen term. */
static double put_row(const AccelData *data, uint32_t row, Words words, size_t term)
{
    if (!data->encoded.bytes)
        return encode(data, row, words).of[term];
    const uint8_t *encoded = (const uint8_t *)data->encoded.bytes + row * encoded_bytes(data);
    size_t size = data->kernels->word_bytes;
    if (size == sizeof(float))
        copy_words(sizeof(float), encoded + TERM_COUNT * size, data->shape.words, words);
    else
        copy_words(sizeof(double), encoded + TERM_COUNT * size, data->shape.words, words);
    return load_word(encoded, term, size);
}

void pack_tile(const AccelData *data, const uint32_t *rows, size_t count, void *tile)
{
    size_t size = data->kernels->word_bytes;
    uint8_t *lines = (uint8_t *)memset(tile, 0, data->shape.tile_bytes) + LINE_BYTES;
    for (size_t r = 0; r < count; r++)
        store_word(tile, r, size,
                   put_row(data, rows[r], (Words){lines + r * size, LINE_BYTES}, TILE_TERM));
    if (has_signed_bytes(data))
        for (size_t byte = 0, end = data->shape.words * LINE_BYTES; byte < end; byte++)
            lines[byte] -= SIGNED_BYTE_BIAS;
}

/* Gives each record its line, and closes up those that are not needed. */
SPECIALISED void index_records(size_t size, size_t vectors, const AccelData *data, uint8_t *panel)
{
    size_t record_bytes = (1 + vectors) * size, kept = 0;
    bool keep_zeros = data->shape.measure == MEASURE_DIFFERENCE;
    for (size_t w = 1, words = data->shape.words; w <= words; w++) {
        uint8_t *from = panel + w * record_bytes, *to = panel + (1 + kept) * record_bytes;
        uint64_t offset = w * LINE_BYTES, any = keep_zeros;
        for (size_t v = 1; v <= vectors; v++) {
            uint64_t word = 0;
            memcpy(&word, from + v * size, size);
            memcpy(to + v * size, &word, size);
            any |= word;
        }
        memcpy(to, &offset, size);
        kept += any != 0;
    }
    memcpy(panel, &kept, size);
}

void pack_panel(const AccelData *data, const uint32_t *vectors, size_t count, void *panel)
{
    size_t size = data->kernels->word_bytes, width = data->shape.panel_vectors;
    size_t record_bytes = (1 + width) * size;
    uint8_t *records = (uint8_t *)memset(panel, 0, data->shape.panel_bytes) + record_bytes;
    for (size_t v = 0; v < count; v++) {
        Words words = {records + (1 + v) * size, record_bytes};
        store_word(panel, 1 + v, size, put_row(data, vectors[v], words, PANEL_TERM));
    }

    if (size == sizeof(double))
        index_records(sizeof(double), width, data, panel);
    else if (width == 1)
        index_records(sizeof(float), 1, data, panel);
    else
        index_records(sizeof(float), GROUP, data, panel);
}
