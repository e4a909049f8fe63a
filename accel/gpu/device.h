/* An open GPU, and its memory budget. One thread drives it at a time. */
#pragma once

#include "accel/gpu/driver.h"
#include "accel/gpu/kernels/abi.h"
#include "accel/sizes.h"

#define GPU_ABILITIES (ABILITY_DOT_KERNELS | ABILITY_ANALYTICS)

/* All zeros: not allocated. */
typedef struct {
    Memory memory;
    size_t bytes;
} Buffer;

struct AccelDevice {
    Driver *driver;
    uint64_t budget;
    uint64_t unspent;
    uint64_t largest; /* buffer */

    /* Working space, which keeps nothing from one call of the plug-in to the next. */
    Buffer vectors; /* 2 * SET Entry */
    Buffer coef;    /* SET double */
    Buffer scratch; /* SET double at least */
};

size_t device_probe(AccelInfo *found, size_t capacity);
AccelDevice *device_open(const char *unit, const AccelOptions *options, AccelInfo *info,
                         AccelError *error);
void device_close(AccelDevice *device);

/* The size for a buffer that can use any: `wanted`, up to one part in `parts` of what is left. */
uint64_t device_share(const AccelDevice *device, uint64_t wanted, unsigned parts);

/* Sizes may be 0 in all of these. */
MUST_CHECK bool buffer_new(AccelDevice *device, Buffer *buffer, uint64_t bytes, AccelError *error);
MUST_CHECK bool buffer_new_copy(AccelDevice *device, Buffer *buffer, const void *source,
                                size_t bytes, AccelError *error);
MUST_CHECK bool buffer_zero(AccelDevice *device, Buffer buffer, AccelError *error);
MUST_CHECK bool buffer_write(AccelDevice *device, Buffer buffer, size_t offset, const void *source,
                             size_t bytes, AccelError *error);
MUST_CHECK bool buffer_read(AccelDevice *device, Buffer buffer, void *destination, size_t bytes,
                            AccelError *error);
void buffer_free(AccelDevice *device, Buffer *buffer);
