#include "core/solver/snapshot.h"

#include <limits.h>
#include <string.h>

#include "accel/sizes.h"
#include "core/base/memory.h"

void snapshot_clear(Snapshot *snapshot)
{
    free(snapshot->bytes);
    *snapshot = (Snapshot){0};
}

/* Returns where so many more bytes go, or NULL. */
static uint8_t *extend(Snapshot *snapshot, size_t size)
{
    size_t needed = snapshot->size + size;
    if (!snapshot->failed && needed >= snapshot->capacity) {
        snapshot->capacity = larger(needed + 1, snapshot->capacity * 3 / 2);
        snapshot->failed = !TRY_RESIZE(snapshot->bytes, snapshot->capacity, &(Fault){0});
    }
    if (snapshot->failed)
        return NULL;
    snapshot->size = needed;
    return snapshot->bytes + needed - size;
}

void snapshot_put(Snapshot *snapshot, const void *bytes, size_t size)
{
    uint8_t *place = extend(snapshot, size);
    if (place && size)
        memcpy(place, bytes, size);
}

void snapshot_put_sparse(Snapshot *snapshot, const double *values, size_t count)
{
    size_t flag_bytes = divide_up(count, CHAR_BIT), nonzeros = 0;
    for (size_t i = 0; i < count; i++)
        nonzeros += values[i] != 0;
    uint8_t *flags = extend(snapshot, flag_bytes + nonzeros * sizeof *values);
    if (!flags)
        return;
    memset(flags, 0, flag_bytes);
    uint8_t *place = flags + flag_bytes;
    for (size_t i = 0; i < count; i++) {
        if (values[i] == 0)
            continue;
        flags[i / CHAR_BIT] |= 1 << i % CHAR_BIT;
        memcpy(place, &values[i], sizeof *values);
        place += sizeof *values;
    }
}

/* Returns where the items lie, or NULL. */
static const uint8_t *take(SnapshotReader *reader, size_t count, size_t item_size)
{
    reader->failed |= !reader->next || count > reader->left / item_size;
    if (reader->failed)
        return NULL;
    reader->left -= count * item_size;
    reader->next += count * item_size;
    return reader->next - count * item_size;
}

bool snapshot_get(SnapshotReader *reader, void *out, size_t count, size_t item_size)
{
    const uint8_t *items = take(reader, count, item_size);
    if (items)
        memcpy(out, items, count * item_size);
    return items;
}

void *snapshot_get_new(SnapshotReader *reader, size_t count, size_t item_size)
{
    const uint8_t *items = take(reader, count, item_size);
    void *copy = items ? try_array(count, item_size, false, &(Fault){0}) : NULL;
    reader->failed |= !copy;
    return copy ? memcpy(copy, items, count * item_size) : NULL;
}

double *snapshot_get_sparse(SnapshotReader *reader, size_t count)
{
    const uint8_t *flags = take(reader, count / CHAR_BIT + (count % CHAR_BIT > 0), 1);
    double *values = flags ? NEW_ARRAY(double, count) : NULL;
    reader->failed |= !values;
    for (size_t i = 0; values && i < count; i++)
        if (flags[i / CHAR_BIT] >> i % CHAR_BIT & 1)
            SNAPSHOT_GET(reader, &values[i], 1);
    if (!reader->failed)
        return values;
    free(values);
    return NULL;
}
