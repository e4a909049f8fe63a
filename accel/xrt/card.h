/* An open card: its compute units, its buffers, and launching kernels. */
#pragma once

#include <xrt/xrt_bo.h>
#include <xrt/xrt_device.h>
#include <xrt/xrt_kernel.h>

#include "accel/accel.h"
#include "accel/sizes.h"
#include "accel/xrt/driver.h"
#include "hls/design.h"

#define CARD_ABILITIES (ABILITY_DOT_KERNELS | ABILITY_FIXED_POINT)

enum {
    MAX_CARDS = 64, /* on a host */
    PAGE_BYTES = 4096,
};

static inline size_t whole_pages(size_t bytes)
{
    return divide_up(bytes, PAGE_BYTES) * PAGE_BYTES;
}

typedef struct {
    char name[80];
    KernelKind kind;
    int group; /* XRT's name for the bank, as this unit reaches it */
    int bank;
    xrtKernelHandle kernel;
    xrtRunHandle run;
    uint64_t cycles; /* that the launch in progress should take; 0 if there is none */
} Unit;

/* Memory in one bank, and its copy on the host. Zeros are an empty buffer. */
typedef struct {
    xrtBufferHandle handle;
    void *host;
    size_t size;
    int bank;
} Buffer;

typedef struct Shipment Shipment;

typedef struct {
    const Driver *driver;
    xrtDeviceHandle handle;
    Unit units[KERNEL_KINDS][MAX_UNITS];
    size_t unit_count[KERNEL_KINDS];
    uint64_t capacity, allocated; /* in bytes */
    double patience_s;            /* for any launch, beyond what its size needs */
    AccelError broken;            /* once a launch fails, so does everything after it */
    Shipment *shipment;           /* the last that buffers_ship() began, until it is awaited */
} Card;

/* `unit` is a card's number or address, or "sim". The card is to be closed even if this fails. */
MUST_CHECK bool card_open(Card *card, const char *unit, const AccelOptions *options,
                          AccelInfo *info, AccelError *error);
void card_close(Card *card);

/* Makes the buffer at least so large, in the unit's bank. Its contents may be lost. */
MUST_CHECK bool buffer_reserve(Card *card, Buffer *buffer, const Unit *unit, size_t size,
                               AccelError *error);
/* Makes an empty buffer the card's copy of `host`, which is whole pages and outlives it. Given
 * NULL, XRT allocates those too. */
MUST_CHECK bool buffer_mirror(Card *card, Buffer *buffer, const Unit *unit, void *host, size_t size,
                              AccelError *error);
void buffer_free(Card *card, Buffer *buffer);
/* Both copy the first `size` bytes. */
MUST_CHECK bool buffer_send(Card *card, const Buffer *buffer, size_t size, AccelError *error);
MUST_CHECK bool buffer_fetch(Card *card, const Buffer *buffer, size_t size, AccelError *error);
/* Begins to send the same part of each buffer, after any earlier shipment, and returns at once.
 * Every other call here first waits for that, and is the one to report its failure. */
MUST_CHECK bool buffers_ship(Card *card, const Buffer *buffers, size_t count, size_t offset,
                             size_t size, AccelError *error);

/* The arguments are as hls/design.h lists them. `cycles`, a rough count, sets the time allowed. */
MUST_CHECK bool unit_start(Card *card, Unit *unit, const Buffer *const *buffers,
                           const uint32_t *scalars, uint64_t cycles, AccelError *error);
/* Returns at once if the unit was not started. */
MUST_CHECK bool unit_wait(Card *card, Unit *unit, AccelError *error);
