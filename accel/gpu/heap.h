/* One buffer for the arrays of all problems, so that a launch can reach them all. It moves when it
 * grows, but offsets stay valid. */
#pragma once

#include "accel/gpu/budget.h"

/* It must not move while it is taken. All zeros: not taken. */
typedef struct Span {
    uint64_t start; /* never 0 */
    uint64_t bytes;
    struct Span *next;
} Span;

typedef struct {
    Budget *budget;
    Buffer buffer; /* none while no span is taken */
    uint64_t last_size;
    Span *first; /* in rising order */
} Heap;

MUST_CHECK bool heap_take(Heap *heap, Span *span, uint64_t bytes, AccelError *error);
void heap_give_back(Heap *heap, Span *span);

MUST_CHECK bool heap_write(Heap *heap, uint64_t start, const void *source, size_t bytes,
                           AccelError *error);
MUST_CHECK bool heap_read(Heap *heap, uint64_t start, void *destination, size_t bytes,
                          AccelError *error);
