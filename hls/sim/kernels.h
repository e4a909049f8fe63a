/* How the simulated card runs each kernel of hls/design.h. */
#pragma once

#include <stddef.h>

#include "hls/design.h"

/* Where a launch left its results, so that a fault can spoil them. */
typedef struct {
    unsigned buffer;
    size_t value_bytes;
    size_t middle_byte; /* of a value: a flipped bit there is neither negligible nor absurd */
} SimResults;

/* Runs one launch, and leaves its cycles in the meter. Several may run at once. */
typedef SimResults SimKernel(void *const *buffers, const uint32_t *scalars);

extern SimKernel *const SIM_KERNELS[KERNEL_KINDS];
