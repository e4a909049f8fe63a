/* Arrays whose size follows the data, where GLib's allocators would abort on failure. They are for
 * free() or g_free(), and are NULL only on failure, even for no items. */
#pragma once

#include <stdlib.h>

#include "core/base/fault.h"

/* Zeros. The caller reports a failure. */
#define NEW_ARRAY(type, count) ((type *)calloc((count) + 1, sizeof(type)))

/* These two fill in the fault. */
#define TRY_ARRAY(type, count, fault) ((type *)try_array(count, sizeof(type), false, fault))
#define TRY_ZEROS(type, count, fault) ((type *)try_array(count, sizeof(type), true, fault))

static inline void *try_array(size_t count, size_t size, bool zeroed, Fault *fault)
{
    count = count ? count : 1;
    void *memory = zeroed ? calloc(count, size) : reallocarray(NULL, count, size);
    if (!memory)
        fault_no_memory(fault);
    return memory;
}

/* Keeps the array's items. After a failure the array is as it was. */
#define TRY_RESIZE(array, count, fault) try_resize(&(array), count, sizeof *(array), fault)

MUST_CHECK static inline bool try_resize(void *array, size_t count, size_t size, Fault *fault)
{
    void *resized = reallocarray(*(void **)array, count, size);
    if (resized)
        *(void **)array = resized;
    return resized || fault_no_memory(fault);
}

static inline void free_at(void *pointer)
{
    free(*(void **)pointer);
}

/* g_autofree for the solver, which has no GLib. */
#define AUTO_FREE __attribute__((cleanup(free_at)))
