#pragma once

#include <errno.h>
#include <stdbool.h>
#include <stdint.h>
#include <unistd.h>

/* Writes it all, or sets errno. */
static inline bool write_at(int file, const void *bytes, size_t size, uint64_t offset)
{
    for (size_t written = 0; written < size;) {
        ssize_t count = TEMP_FAILURE_RETRY(
            pwrite(file, (const char *)bytes + written, size - written, (off_t)(offset + written)));
        if (count < 0)
            return false;
        written += (size_t)count;
    }
    return true;
}
