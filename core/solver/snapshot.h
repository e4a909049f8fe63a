/* Values end to end, as they lie in memory, to be read back in the same order. A failure sticks, so
 * that a writer or a reader checks only once, at its end. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Starts as {0}. */
typedef struct {
    uint8_t *bytes;
    size_t size;
    size_t capacity;
    bool failed; /* for lack of memory */
} Snapshot;

void snapshot_clear(Snapshot *snapshot);
void snapshot_put(Snapshot *snapshot, const void *bytes, size_t size);
/* Zeros take one bit each. */
void snapshot_put_sparse(Snapshot *snapshot, const double *values, size_t count);
#define SNAPSHOT_PUT(snapshot, array, count)                                                       \
    snapshot_put(snapshot, array, (count) * sizeof *(array))

typedef struct {
    const uint8_t *next;
    size_t left;
    bool failed; /* there were too few bytes, or too little memory */
} SnapshotReader;

static inline SnapshotReader snapshot_reader(const Snapshot *snapshot)
{
    return (SnapshotReader){.next = snapshot->bytes, .left = snapshot->size};
}

/* After a failure `out` is as it was. */
bool snapshot_get(SnapshotReader *reader, void *out, size_t count, size_t item_size);
#define SNAPSHOT_GET(reader, out, count) snapshot_get(reader, out, count, sizeof *(out))

/* These return a new array, for free(), or NULL. */
void *snapshot_get_new(SnapshotReader *reader, size_t count, size_t item_size);
double *snapshot_get_sparse(SnapshotReader *reader, size_t count);
