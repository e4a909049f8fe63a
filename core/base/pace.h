/* Lets whoever asked for long work pause it or stop it. */
#pragma once

#include "core/base/fault.h"

/* The work calls `proceed` on its own thread, at least every few milliseconds, and may be kept
 * waiting there. If that fails, the work stops and passes the fault on. */
typedef struct {
    bool (*proceed)(void *context, Fault *fault); /* or NULL */
    void *context;
} Pace;

MUST_CHECK static inline bool pace_proceed(const Pace *pace, Fault *fault)
{
    return !pace->proceed || pace->proceed(pace->context, fault);
}

/* Adds to the bytes of work done, and asks the pace whenever they are enough. */
MUST_CHECK static inline bool pace_after(const Pace *pace, size_t *work, size_t bytes, Fault *fault)
{
    const size_t enough = 64 << 10;
    *work += bytes;
    if (*work < enough)
        return true;
    *work = 0;
    return pace_proceed(pace, fault);
}
