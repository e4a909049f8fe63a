#include "core/data/spool.h"

#include <errno.h>
#include <fcntl.h>
#include <isa-l/crc64.h>
#include <string.h>
#include <unistd.h>

#include "core/base/memory.h"
#include "core/data/files.h"

#define FIRST_CAPACITY 512
#define FLUSH_BYTES (1 << 20)
#define READ_BYTES (128 << 10)
#define COPY_BYTES (4 << 20)

void spool_init(Spool *spool, const char *directory)
{
    *spool = (Spool){.directory = directory, .fd = -1};
}

static void join_write(Spool *spool)
{
    if (spool->write.thread)
        g_thread_join(g_steal_pointer(&spool->write.thread));
}

void spool_clear(Spool *spool)
{
    join_write(spool);
    g_free(spool->write.bytes);
    g_free(spool->tail);
    if (spool->fd >= 0)
        close(spool->fd);
    spool_init(spool, NULL);
}

static bool extend_file(Spool *spool, const char *bytes, size_t size, Fault *fault)
{
    if (spool->fd < 0)
        spool->fd = open(spool->directory, O_TMPFILE | O_RDWR | O_CLOEXEC, 0400);
    if (spool->fd < 0)
        return fault_errno(fault, "cannot create a file in %s", spool->directory);

    uint64_t offset = spool->origin + spool->flushed;
    if (!write_at(spool->fd, bytes, size, offset))
        return fault_errno(fault, "cannot write the dataset");
    if (spool->will_sync)
        send_to_disk(spool->fd, offset, size);
    spool->crc = crc64_ecma_refl(spool->crc, (const uint8_t *)bytes, size);
    spool->flushed += size;
    return true;
}

static void *run_write(void *self)
{
    SpoolWrite *write = &((Spool *)self)->write;
    write->failed = !extend_file(self, write->bytes, write->size, &write->fault);
    return NULL;
}

static bool finish_write(Spool *spool, Fault *fault)
{
    join_write(spool);
    if (spool->write.failed)
        *fault = spool->write.fault;
    return !spool->write.failed;
}

/* Gives the tail to a writing thread, and takes the previous write's buffer as the new tail. */
static bool start_write(Spool *spool, Fault *fault)
{
    if (!finish_write(spool, fault) || !allowance_ask(spool->allowance, spool->used, fault))
        return false;
    SpoolWrite done = spool->write;
    spool->write =
        (SpoolWrite){.bytes = spool->tail, .size = spool->used, .capacity = spool->capacity};
    spool->tail = done.bytes;
    spool->capacity = done.capacity;
    spool->used = 0;
    spool->write.thread = g_thread_try_new("spool", run_write, spool, NULL);
    if (!spool->write.thread) /* a limit on threads only slows it */
        run_write(spool);
    return true;
}

bool spool_flush(Spool *spool, Fault *fault)
{
    if (!finish_write(spool, fault) || !allowance_ask(spool->allowance, spool->used, fault) ||
        !extend_file(spool, spool->tail, spool->used, fault))
        return false;
    spool->used = 0;
    return true;
}

void *spool_reserve(Spool *spool, size_t size, Fault *fault)
{
    if (spool->directory && spool->used >= FLUSH_BYTES && !start_write(spool, fault))
        return NULL;
    if (!spool->tail || size > spool->capacity - spool->used) {
        size_t capacity = MAX(spool->used + size, MAX(FIRST_CAPACITY, 2 * spool->used));
        if (!TRY_RESIZE(spool->tail, capacity, fault))
            return NULL;
        spool->capacity = capacity;
    }
    return spool->tail + spool->used;
}

bool spool_append(Spool *spool, const void *bytes, size_t size, Fault *fault)
{
    void *room = spool_reserve(spool, size, fault);
    if (!room)
        return false;
    memcpy(room, bytes, size);
    spool->used += size;
    return true;
}

GBytes *spool_view(Spool *spool, Fault *fault)
{
    if (!finish_write(spool, fault))
        return NULL;
    if (spool->fd < 0)
        return g_bytes_new_static(spool->tail, spool->used);
    return spool_flush(spool, fault) ? map_file(spool->fd, fault) : NULL;
}

void spool_move(Spool *spool, Spool *other)
{
    join_write(spool);
    *other = *spool;
    *spool = (Spool){other->directory, other->allowance, .fd = -1, .origin = other->origin,
                     .will_sync = other->will_sync};
}

bool spool_read(Spool *spool, uint64_t offset, void *bytes, size_t size, Fault *fault)
{
    if (!finish_write(spool, fault))
        return false;
    size_t in_file = offset < spool->flushed ? MIN(size, spool->flushed - offset) : 0;
    if (in_file < size)
        memcpy((char *)bytes + in_file, spool->tail + (offset + in_file - spool->flushed),
               size - in_file);
    return read_at(spool->fd, bytes, in_file, spool->origin + offset) ||
           fault_errno(fault, "cannot read the dataset");
}

static bool refill(SpoolReader *reader, size_t size, Fault *fault)
{
    Spool *spool = reader->spool;
    if (!finish_write(spool, fault))
        return false;
    reader->next = 0;
    reader->end = MAX(size, MIN(READ_BYTES, spool->flushed + spool->used - reader->position));
    if (reader->end >= reader->capacity) {
        if (!TRY_RESIZE(reader->buffer, reader->end + 1, fault))
            return false;
        reader->capacity = reader->end + 1;
    }
    return spool_read(spool, reader->position, reader->buffer, reader->end, fault);
}

const void *spool_reader_next(SpoolReader *reader, size_t size, Fault *fault)
{
    if ((!reader->buffer || size > reader->end - reader->next) && !refill(reader, size, fault))
        return NULL;
    reader->position += size;
    reader->next += size;
    return reader->buffer + reader->next - size;
}

void spool_reader_clear(SpoolReader *reader)
{
    g_clear_pointer(&reader->buffer, g_free);
}

GBytes *spool_steal(Spool *spool)
{
    GBytes *bytes = g_bytes_new_take(spool->tail, spool->used);
    spool_init(spool, NULL);
    return bytes;
}

bool spool_copy(Spool *spool, const Spool *file, uint64_t offset, uint64_t *size, uint64_t *crc,
                Fault *fault)
{
    if (!finish_write(spool, fault) || !allowance_ask(spool->allowance, spool->used, fault))
        return false;
    off_t from = spool->origin, to = offset;
    for (uint64_t left = spool->flushed; left;) {
        if (!allowance_ask(spool->allowance, 0, fault))
            return false;
        ssize_t copied = copy_file_range(spool->fd, &from, file->fd, &to, MIN(left, COPY_BYTES), 0);
        if (copied < 0 && errno == EINTR)
            continue;
        if (copied <= 0)
            return fault_errno(fault, "cannot write the dataset");
        if (file->will_sync)
            send_to_disk(file->fd, to - copied, copied);
        left -= copied;
    }
    *size = spool->flushed + spool->used;
    *crc = crc64_ecma_refl(spool->crc, (const uint8_t *)spool->tail, spool->used);
    return write_at(file->fd, spool->tail, spool->used, to) ||
           fault_errno(fault, "cannot write the dataset");
}
