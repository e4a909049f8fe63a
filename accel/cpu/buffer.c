#include "accel/cpu/buffer.h"

#include <omp.h>
#include <stdlib.h>
#include <string.h>

#include "accel/aligned.h"
#include "accel/host.h"
#include "accel/sizes.h"

#define SMALL_BYTES (64 << 10) /* below which the host's large pages gain nothing */

bool buffer_reserve(Buffer *buffer, Budget *budget, size_t count, size_t item_size,
                    AccelError *error)
{
    size_t size;
    if (__builtin_mul_overflow(count ? count : 1, item_size, &size) || size > INT64_MAX)
        return accel_fail(error, ACCEL_TOO_LARGE, "the job needs more memory than can exist");
    if (size <= buffer->size)
        return true;

    buffer_release(buffer);
    uint64_t wanted = atomic_fetch_add(&budget->used, size) + size;
    void *block = NULL;
    if (wanted <= budget->limit)
        block = size < SMALL_BYTES ? aligned_new(size) : host_allocate(size, 1);
    if (!block) {
        budget->used -= size;
        if (wanted <= budget->limit)
            return accel_fail(error, ACCEL_TOO_LARGE,
                              "the job needs more memory than the worker's host will give");
        return accel_fail(error, ACCEL_TOO_LARGE,
                          "the job needs at least %.1f MB of memory, and the CPU worker has %.1f",
                          (double)wanted / 1e6, (double)budget->limit / 1e6);
    }
    *buffer = (Buffer){block, size, .budget = budget};
    return true;
}

bool buffer_zeros(Buffer *buffer, Budget *budget, size_t count, size_t item_size, AccelError *error)
{
    if (!buffer_reserve(buffer, budget, count, item_size, error))
        return false;
    memset(buffer->bytes, 0, count * item_size);
    return true;
}

void buffer_touch(Buffer *buffer, size_t size, unsigned threads)
{
    if (size <= buffer->touched || threads == 1 || omp_get_num_threads() > 1)
        return;
    size_t first = buffer->touched, stride = (size_t)threads * HUGE_PAGE;
    size_t end = smaller(divide_up(size, stride) * stride, buffer->size);
    volatile atomic_char *bytes = buffer->bytes;
#pragma omp parallel for num_threads(threads)
    for (size_t byte = first; byte < end; byte += HUGE_PAGE)
        bytes[byte] |= 0; /* a write that changes nothing */
    buffer->touched = end;
}

void buffer_release(Buffer *buffer)
{
    if (buffer->bytes)
        buffer->budget->used -= buffer->size;
    (buffer->size < SMALL_BYTES ? aligned_free : free)(buffer->bytes);
    *buffer = (Buffer){0};
}
