/* Allocation on the host, for the loader and the plug-ins. */
#pragma once

#include "accel/accel.h"

#include <stdlib.h>

/* Zeroed, and NULL only on failure. */
MUST_CHECK static inline void *host_new(size_t count, size_t size, AccelError *error)
{
    void *memory = calloc(count ? count : 1, size);
    if (!memory)
        accel_fail(error, ACCEL_TOO_LARGE, "the host is out of memory");
    return memory;
}
