/* Where a writer sends its bytes, piece by piece, so that its memory need not follow their size. */
#pragma once

#include <stddef.h>

#include "core/base/fault.h"

/* Once `write` has failed, the writer stops and passes that fault on. */
typedef struct {
    bool (*write)(void *context, const void *bytes, size_t size, Fault *fault);
    void *context;
} Sink;

MUST_CHECK static inline bool sink_write(const Sink *sink, const void *bytes, size_t size,
                                         Fault *fault)
{
    return sink->write(sink->context, bytes, size, fault);
}
