#include "accel/cpu/pack.h"

#include <string.h>

#include "accel/cpu/interleave.h"
#include "accel/specialised.h"

enum {
    SIGNED_BYTE_BIAS = 128
};

/* What a row adds to its measures, in a panel and in a tile. They lead each encoded row. */
enum {
    PANEL_TERM,
    TILE_TERM,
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
    return (Terms){{has_signed_bytes(data) ? term + SIGNED_BYTE_BIAS * (double)sum : term, term}};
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

/* Writes the rows side by side, in the lines of a tile or the records of a panel: first the chosen
 * term, and then each word. An encoded row's words follow its TILE_TERM, which `term` replaces. */
static void put_rows(const AccelData *data, const uint32_t *rows, size_t count, size_t term,
                     Words to)
{
    size_t size = data->kernels->word_bytes, row_bytes = encoded_bytes(data);
    const char *encoded = data->encoded.bytes;
    if (encoded)
        interleave((WordRows){encoded + TILE_TERM * size, row_bytes, 1 + data->shape.words, size},
                   rows, count, (char *)to.first, to.stride);
    for (size_t r = 0; r < count; r++) {
        Words words = {to.first + to.stride + r * size, to.stride};
        store_word(to.first, r, size,
                   encoded ? load_word(encoded + rows[r] * row_bytes, term, size)
                           : encode(data, rows[r], words).of[term]);
    }
}

void pack_tile(const AccelData *data, const uint32_t *rows, size_t count, void *tile)
{
    if (!data->encoded.bytes || count < line_words(data))
        memset(tile, 0, data->shape.tile_bytes);
    put_rows(data, rows, count, TILE_TERM, (Words){tile, LINE_BYTES});
    uint8_t *lines = (uint8_t *)tile + LINE_BYTES;
    if (has_signed_bytes(data))
        for (size_t byte = 0, end = data->shape.words * LINE_BYTES; byte < end; byte++)
            lines[byte] -= SIGNED_BYTE_BIAS;
}

/* Gives each record its line, and closes up those that are not needed. */
SPECIALISED void index_records(size_t size, size_t vectors, const AccelData *data, uint8_t *panel)
{
    size_t record_bytes = (1 + vectors) * size, kept = 0;
    bool keep_zeros = data->shape.measure == MEASURE_DIFFERENCE;
    for (size_t w = 1, last = data->shape.words; w <= last; w++) {
        uint8_t *from = panel + w * record_bytes, *to = panel + (1 + kept) * record_bytes;
        uint64_t offset = w * LINE_BYTES, any = keep_zeros;
        uint64_t words[GROUP] = {0};
        memcpy(words, from + size, vectors * size);
        memcpy(to + size, words, vectors * size);
        for (size_t i = 0; i < GROUP; i++)
            any |= words[i];
        memcpy(to, &offset, size);
        kept += any != 0;
    }
    memcpy(panel, &kept, size);
}

void pack_panel(const AccelData *data, const uint32_t *vectors, size_t count, void *panel)
{
    size_t size = data->kernels->word_bytes, width = data->shape.panel_vectors;
    if (!data->encoded.bytes || count < width)
        memset(panel, 0, data->shape.panel_bytes);
    put_rows(data, vectors, count, PANEL_TERM,
             (Words){(uint8_t *)panel + size, (1 + width) * size});

    if (size == sizeof(double) && width == 1)
        index_records(sizeof(double), 1, data, panel);
    else if (size == sizeof(double))
        index_records(sizeof(double), GROUP, data, panel);
    else if (width == 1)
        index_records(sizeof(float), 1, data, panel);
    else
        index_records(sizeof(float), GROUP, data, panel);
}
