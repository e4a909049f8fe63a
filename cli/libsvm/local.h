/* What the drop-ins need in order to work in their own process. */
#pragma once

#include <glib.h>

#include "accel/loader.h"
#include "core/data/dataset.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Accel, accel_close)

Accel *local_device(Fault *fault);
/* The fault names the file. */
Dataset *local_dataset(const char *path, Fault *fault);
