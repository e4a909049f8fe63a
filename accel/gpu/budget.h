/* A device's buffers, within the memory that it may use. Allocating and freeing stall a GPU, so a
 * freed buffer is kept as a spare until another of about its size is wanted, or its room is. */
#pragma once

#include "accel/gpu/driver.h"

/* All zeros: not allocated. */
typedef struct {
    Memory memory;
    size_t bytes; /* at least what was asked for */
} Buffer;

enum {
    MOST_SPARES = 16
};

typedef struct {
    Driver *driver;
    uint64_t total;
    uint64_t unspent;
    uint64_t largest; /* buffer */
    uint64_t allocations;
    Buffer spares[MOST_SPARES]; /* oldest first */
    size_t spare_count;

    /* Kernel values that can be computed again. Unless they are pinned, they too make way. */
    Buffer values;
    bool pinned;
} Budget;

/* Frees the spares and the values. */
void budget_clear(Budget *budget);

/* The size for a buffer that can use any: `wanted`, up to one part in `parts` of what is left. */
uint64_t budget_share(const Budget *budget, uint64_t wanted, unsigned parts);
/* The most that the values should take. */
uint64_t budget_for_values(const Budget *budget);
/* Makes `values` hold from `least` bytes up to `wanted`, or more if it does already. It loses their
 * contents. */
MUST_CHECK bool budget_renew_values(Budget *budget, uint64_t least, uint64_t wanted,
                                    AccelError *error);

/* Sizes may be 0 in all of these. */
MUST_CHECK bool buffer_new(Budget *budget, Buffer *buffer, uint64_t bytes, AccelError *error);
MUST_CHECK bool buffer_new_copy(Budget *budget, Buffer *buffer, const void *source, size_t bytes,
                                AccelError *error);
MUST_CHECK bool buffer_zero(Budget *budget, Buffer buffer, AccelError *error);
MUST_CHECK bool buffer_write(Budget *budget, Buffer buffer, size_t offset, const void *source,
                             size_t bytes, AccelError *error);
MUST_CHECK bool buffer_read(Budget *budget, Buffer buffer, size_t offset, void *destination,
                            size_t bytes, AccelError *error);
void buffer_free(Budget *budget, Buffer *buffer);
