#include "core/program/heap.h"

#include <malloc.h>

#include "accel/sizes.h"

#if !__GLIBC_PREREQ(2, 33)
#define mallinfo2 mallinfo /* whose counts wrap at 4 GiB */
#endif

enum {
    MOST_KEPT_BYTES = 32 << 20,
    LIMIT_FOR_EACH_KEPT_BYTE = 64,
};

void heap_return_memory(uint64_t limit)
{
    if ((size_t)mallinfo2().fordblks > smaller(MOST_KEPT_BYTES, limit / LIMIT_FOR_EACH_KEPT_BYTE))
        malloc_trim(0);
}
