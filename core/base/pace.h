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
