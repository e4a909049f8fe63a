/* Blocks that are aligned for any vector, for what each fit allocates anew. glibc seldom reuses a
 * small block that it has aligned itself, and over many class pairs those add up. */
#pragma once

#include <stdint.h>
#include <stdlib.h>

/* NULL if there is no memory. The byte before the block says how far it was moved. */
static inline void *aligned_new(size_t size)
{
    const size_t alignment = 64;
    uint8_t *block = malloc(size + alignment);
    if (!block)
        return NULL;
    size_t shift = alignment - (uintptr_t)block % alignment;
    block[shift - 1] = shift;
    return block + shift;
}

static inline void aligned_free(void *aligned)
{
    uint8_t *bytes = aligned;
    if (bytes)
        free(bytes - bytes[-1]);
}
