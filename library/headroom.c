/* The linker's --wrap sends the library's own calls of malloc() to __wrap_malloc(), and so on. The
 * program's calls are not affected. */
#include "library/headroom.h"

#include <errno.h>
#include <stdint.h>
#include <stdlib.h>

#pragma GCC diagnostic ignored "-Wmissing-prototypes"
// NOLINTBEGIN(bugprone-reserved-identifier)

enum {
    /* Freeing a block of 32 MiB or less would change how glibc serves the program. */
    HEADROOM_BYTES = 33 << 20,
    BYTES_BETWEEN_CHECKS = 1 << 20,
};

__typeof__(malloc) __real_malloc;
__typeof__(calloc) __real_calloc;
__typeof__(realloc) __real_realloc;
__typeof__(posix_memalign) __real_posix_memalign;
__typeof__(aligned_alloc) __real_aligned_alloc;

/* The block is never touched, so it costs only two system calls. */
bool headroom_after(size_t bytes)
{
    void *block =
        bytes < PTRDIFF_MAX - HEADROOM_BYTES ? __real_malloc(bytes + HEADROOM_BYTES) : NULL;
    bool found = block;
    free(block);
    return found;
}

static bool may_take(size_t count, size_t size)
{
    static _Thread_local size_t unchecked;
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes))
        bytes = SIZE_MAX;
    if (bytes < BYTES_BETWEEN_CHECKS - unchecked) {
        unchecked += bytes;
        return true;
    }
    unchecked = 0;
    if (headroom_after(bytes))
        return true;
    unchecked = BYTES_BETWEEN_CHECKS;
    errno = ENOMEM;
    return false;
}

void *__wrap_malloc(size_t size)
{
    return may_take(1, size) ? __real_malloc(size) : NULL;
}

void *__wrap_calloc(size_t count, size_t size)
{
    return may_take(count, size) ? __real_calloc(count, size) : NULL;
}

void *__wrap_realloc(void *block, size_t size)
{
    return may_take(1, size) ? __real_realloc(block, size) : NULL;
}

void *__wrap_reallocarray(void *block, size_t count, size_t size)
{
    return may_take(count, size) ? __real_realloc(block, count * size) : NULL;
}

int __wrap_posix_memalign(void **block, size_t alignment, size_t size)
{
    return may_take(1, size) ? __real_posix_memalign(block, alignment, size) : ENOMEM;
}

void *__wrap_aligned_alloc(size_t alignment, size_t size)
{
    return may_take(1, size) ? __real_aligned_alloc(alignment, size) : NULL;
}
// NOLINTEND(bugprone-reserved-identifier)
