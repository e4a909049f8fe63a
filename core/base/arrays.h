/* Arrays whose size follows the data. GLib's plain allocators would abort on failure. */
#pragma once

#include <glib.h>

#include "core/base/fault.h"

/* Both are for g_free(), and NULL only on failure, even for no items. */
#define TRY_ARRAY(type, count, fault) ((type *)try_array(count, sizeof(type), false, fault))
#define TRY_ZEROS(type, count, fault) ((type *)try_array(count, sizeof(type), true, fault))

static inline void *try_array(size_t count, size_t size, bool zeroed, Fault *fault)
{
    count = MAX(count, 1);
    void *memory = zeroed ? g_try_malloc0_n(count, size) : g_try_malloc_n(count, size);
    if (!memory)
        fault_no_memory(fault);
    return memory;
}
