#include "core/data/numpy/arrays.h"

#include <inttypes.h>
#include <math.h>

bool held_numbers(const HeldArray *held, SpoolReader *reader, size_t count, double *numbers,
                  Fault *fault)
{
    if (npy_is_text(&held->array))
        return fault_set(fault, ERR_WRONG_TYPE, "%s holds text, not numbers", held->name);
    uint64_t first = reader->position / held->array.item_bytes;
    const void *items = spool_reader_next(reader, count * held->array.item_bytes, fault);
    if (!items)
        return false;
    npy_numbers(&held->array, items, count, numbers);
    for (size_t i = 0; i < count; i++) {
        if (!isfinite(numbers[i])) {
            npy_refuse_number(&held->array, numbers[i], fault);
            return fault_prefix(fault, "%s[%" PRIu64 "]", held->name, first + i);
        }
    }
    return true;
}
