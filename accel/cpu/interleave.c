#include "accel/cpu/interleave.h"

#include "accel/cpu/gather.h"
#include "accel/sizes.h"

enum {
    QUAD = 4,
    BYTES_FETCHED = 4 * CACHE_LINE, /* of a row; the processor foresees the rest */
};

/* Every processor has vectors of this width, so the file is compiled only once. */
typedef uint32_t Quad __attribute__((vector_size(QUAD * sizeof(uint32_t)), may_alias, aligned(1)));

static const char *row_of(WordRows from, uint32_t row)
{
    return from.first + row * from.row_bytes;
}

/* The rows lie anywhere, so all are asked for before the first is needed. */
static void prefetch_rows(WordRows from, const uint32_t *rows, size_t count)
{
    for (size_t i = 0; i < count; i++)
        for (size_t byte = 0; byte < smaller(from.row_bytes, BYTES_FETCHED); byte += CACHE_LINE)
            __builtin_prefetch(row_of(from, rows[i]) + byte);
}

/* Two such shuffles transpose a square. */
static void shuffle(Quad square[QUAD])
{
    Quad a = square[0], b = square[1], c = square[2], d = square[3];
    square[0] = (Quad){a[0], c[0], a[1], c[1]};
    square[1] = (Quad){a[2], c[2], a[3], c[3]};
    square[2] = (Quad){b[0], d[0], b[1], d[1]};
    square[3] = (Quad){b[2], d[2], b[3], d[3]};
}

/* The last square may overlap the one before. */
static void interleave_quad(WordRows from, const uint32_t rows[QUAD], char *to, size_t stride)
{
    const char *row[QUAD];
    for (size_t i = 0; i < QUAD; i++)
        row[i] = row_of(from, rows[i]);
    for (size_t next = 0; next < from.words; next += QUAD) {
        size_t w = smaller(next, from.words - QUAD);
        Quad square[QUAD];
        for (size_t i = 0; i < QUAD; i++)
            square[i] = *(const Quad *)(row[i] + w * sizeof(uint32_t));
        shuffle(square);
        shuffle(square);
        for (size_t i = 0; i < QUAD; i++)
            *(Quad *)(to + (w + i) * stride) = square[i];
    }
}

void interleave(WordRows from, const uint32_t *rows, size_t count, char *to, size_t stride)
{
    prefetch_rows(from, rows, count);
    size_t i = 0, size = from.word_bytes;
    if (size == sizeof(uint32_t) && from.words >= QUAD)
        for (; i + QUAD <= count; i += QUAD)
            interleave_quad(from, rows + i, to + i * size, stride);
    for (; i < count; i++)
        spread_values(size, to + i * size, stride, row_of(from, rows[i]), from.words);
}
