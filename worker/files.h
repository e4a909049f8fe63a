#pragma once

#include <errno.h>
#include <stdbool.h>
#include <stdint.h>
#include <unistd.h>

/* Each moves all of the bytes, or sets errno. */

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

static inline bool read_at(int file, void *bytes, size_t size, uint64_t offset)
{
    errno = ENODATA;
    for (size_t done = 0; done < size;) {
        ssize_t count = TEMP_FAILURE_RETRY(
            pread(file, (char *)bytes + done, size - done, (off_t)(offset + done)));
        if (count <= 0)
            return false;
        done += (size_t)count;
    }
    return true;
}
