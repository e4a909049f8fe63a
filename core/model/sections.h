/* A model's bytes are a row of arrays, each padded with zeros to a multiple of 8 bytes. */
#pragma once

#include <stdint.h>
#include <string.h>

static inline size_t section_padded(size_t size)
{
    return (size + 7) / 8 * 8;
}

/* Ends the section of `size` bytes that has been written at `out`, and returns the next one. */
static inline uint8_t *section_end(uint8_t *out, size_t size)
{
    memset(out + size, 0, section_padded(size) - size);
    return out + section_padded(size);
}

static inline uint8_t *section_put(uint8_t *out, const void *items, size_t count, size_t size)
{
    if (count)
        memcpy(out, items, count * size);
    return section_end(out, count * size);
}

typedef struct {
    const uint8_t *next;
    size_t left; /* a multiple of 8 */
} SectionReader;

/* NULL if so many items are not there. */
static inline const void *section_take(SectionReader *reader, uint64_t count, size_t size)
{
    if (count > reader->left / size)
        return NULL;
    const void *items = reader->next;
    reader->next += section_padded(count * size);
    reader->left -= section_padded(count * size);
    return items;
}
