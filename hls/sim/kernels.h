/* How the simulated card runs each kernel of hls/design.h. */
#pragma once

#include <stddef.h>

#include "hls/sim/card.h"

/* Where a launch left its results, so that a fault can spoil them. */
typedef struct {
    unsigned buffer;
    size_t value_bytes;
    size_t middle_byte; /* of a value: a flipped bit there is neither negligible nor absurd */
    size_t spare_bytes; /* at the buffer's end, which hold no values */
    bool failed;
} SimResults;

/* Runs one launch, and leaves its cycles in the meter. Several may run at once. */
typedef SimResults SimKernel(const SimUnit *unit);

extern SimKernel *const SIM_KERNELS[KERNEL_KINDS];

/* A driver library has one of two: rows16_twin.c's or rows16_rtl.c's. */
bool rows16_simulate(const SimUnit *unit);
