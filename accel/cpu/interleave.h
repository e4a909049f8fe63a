/* Turns encoded rows on their side, which is how tiles and most panels hold them. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Row r has `words` words from first + r * row_bytes on. */
typedef struct {
    const char *first;
    size_t row_bytes;
    size_t words, word_bytes;
} WordRows;

/* Writes word w of rows[i] as the i-th word from to + w * stride on. */
void interleave(WordRows from, const uint32_t *rows, size_t count, char *to, size_t stride);
