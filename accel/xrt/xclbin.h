/* An xclbin file, checked well enough that XRT will not crash on it. */
#pragma once

#include <xrt/xrt_device.h> /* which finds xclbin.h, wherever this version keeps it */

#include "accel/accel.h"

/* For free(). */
MUST_CHECK struct axlf *xclbin_read(const char *path, AccelError *error);

/* Compute unit `index`, as "kernel:instance"; "" for other logic; NULL past the last. */
const char *xclbin_unit(const struct axlf *xclbin, size_t index);
/* The size of a bank or a group of HBM channels, or 0. */
uint64_t xclbin_bank_bytes(const struct axlf *xclbin, int bank);
const char *xclbin_platform(const struct axlf *xclbin);
bool xclbin_is_for_emulation(const struct axlf *xclbin);
