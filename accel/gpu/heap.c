#include "accel/gpu/heap.h"
#include "accel/sizes.h"

enum {
    ALIGNMENT = 128, /* a line of a GPU's cache */
    FIRST_SIZE = 4 << 20,
    GROWTH = 4,
};

static bool grow(Heap *heap, uint64_t needed, AccelError *error)
{
    Budget *budget = heap->budget;
    Buffer old = heap->buffer, grown;
    uint64_t wanted = old.memory ? GROWTH * needed : larger(heap->last_size, FIRST_SIZE);
    if (!buffer_new(budget, &grown, larger(needed, budget_share(budget, wanted, 8)), error))
        return false;
    if (old.memory && !driver_copy(budget->driver, old.memory, grown.memory, old.bytes, error)) {
        buffer_free(budget, &grown);
        return false;
    }
    buffer_free(budget, &old);
    heap->buffer = grown;
    heap->last_size = grown.bytes;
    return true;
}

bool heap_take(Heap *heap, Span *span, uint64_t bytes, AccelError *error)
{
    bytes = divide_up(bytes, ALIGNMENT) * ALIGNMENT;
    uint64_t start = ALIGNMENT;
    Span **link = &heap->first;
    for (; *link && (*link)->start < start + bytes; link = &(*link)->next)
        start = (*link)->start + (*link)->bytes;
    if (start + bytes > heap->buffer.bytes && !grow(heap, start + bytes, error))
        return false;
    *span = (Span){start, bytes, *link};
    *link = span;
    return true;
}

void heap_give_back(Heap *heap, Span *span)
{
    if (!span->start)
        return;
    Span **link = &heap->first;
    while (*link != span)
        link = &(*link)->next;
    *link = span->next;
    *span = (Span){0};
    if (!heap->first)
        buffer_free(heap->budget, &heap->buffer);
}

bool heap_write(Heap *heap, uint64_t start, const void *source, size_t bytes, AccelError *error)
{
    return buffer_write(heap->budget, heap->buffer, start, source, bytes, error);
}

bool heap_read(Heap *heap, uint64_t start, void *destination, size_t bytes, AccelError *error)
{
    return buffer_read(heap->budget, heap->buffer, start, destination, bytes, error);
}
