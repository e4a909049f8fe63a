#pragma once

#include <stdbool.h>
#include <sys/mman.h>

/* Under `ulimit -v` or `-d`, a large allocation must leave this much, because GLib aborts when a
 * small one fails. */
#define SPARE_ADDRESS_SPACE (64 << 20)

/* Whether so many more bytes could be mapped. Only writable ones count against `ulimit -d`. */
static inline bool can_map(size_t size, int protection)
{
    void *trial = mmap(NULL, size, protection, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return trial != MAP_FAILED && munmap(trial, size) == 0;
}
