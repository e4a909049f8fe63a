#pragma once

#include <glib.h>

#include "accel/backends.h"
#include "accel/loader.h"
#include "core/base/fault.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Accel, accel_close)

/* accel_open(), with its error as a fault. A NULL id opens the host's processor. */
static inline Accel *device_open(const char *id, const AccelOptions *options, Fault *fault)
{
    AccelError error;
    Accel *accel = accel_open(id ? id : BACKENDS[BACKEND_HOST].name, options, &error);
    if (!accel)
        fault_from_accel(fault, &error);
    return accel;
}
