/* Memory that counts against the device's ceiling. */
#pragma once

#include <stdatomic.h>

#include "accel/accel.h"

typedef struct {
    uint64_t limit;
    _Atomic uint64_t used;
} Budget;

/* Starts as {0}. Its bytes are aligned for any vector. */
typedef struct {
    void *bytes;
    size_t size;
    Budget *budget;
    size_t touched; /* by buffer_touch() */
} Buffer;

/* Makes room for `count` items. If the buffer has to grow, its contents are lost. */
MUST_CHECK bool buffer_reserve(Buffer *buffer, Budget *budget, size_t count, size_t item_size,
                               AccelError *error);
/* The same, and fills the items with zeros. */
MUST_CHECK bool buffer_zeros(Buffer *buffer, Budget *budget, size_t count, size_t item_size,
                             AccelError *error);
/* Has the threads share the page faults of the first `size` bytes, before they write them together.
 * If several fault on one huge page, each clears a page of its own, and all but one are wasted. */
void buffer_touch(Buffer *buffer, size_t size, unsigned threads);
void buffer_release(Buffer *buffer);
