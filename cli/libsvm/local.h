/* What the drop-ins need in order to work in their own process. */
#pragma once

#include "core/data/dataset.h"
#include "core/program/device.h"

/* The fault names the file. */
Dataset *local_dataset(const char *path, Fault *fault);
