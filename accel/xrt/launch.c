/* Moving data to and from an open card, and running its compute units. */
#include <omp.h>
#include <pthread.h>

#include "accel/host_memory.h"
#include "accel/xrt/card.h"
#include "accel/xrt/messages.h"

enum {
    WAIT_SLICE_MS = 100
};

/* XRT's transfers block, so each shipment has a thread, which first waits for the one before. */
struct Shipment {
    pthread_t thread;
    Shipment *earlier;
    const Buffer *buffers;
    size_t count, offset, size;
    AccelError error;
};

static void sync_buffer(const Buffer *buffer, enum xclBOSyncDirection direction, size_t offset,
                        size_t size, AccelError *broken)
{
    if (!broken->status && xrtBOSync(buffer->handle, direction, size, offset) != 0)
        fail_with_messages(broken, ACCEL_FAILED, "a transfer of %zu bytes %s the card failed", size,
                           direction == XCL_BO_SYNC_BO_TO_DEVICE ? "to" : "from");
}

static void await_shipment(Shipment **awaited, AccelError *broken)
{
    Shipment *shipment = *awaited;
    if (!shipment)
        return;
    pthread_join(shipment->thread, NULL);
    *broken = shipment->error;
    free(shipment);
    *awaited = NULL;
}

static void *ship(void *argument)
{
    Shipment *shipment = argument;
    await_shipment(&shipment->earlier, &shipment->error);
    for (size_t b = 0; b < shipment->count; b++)
        sync_buffer(&shipment->buffers[b], XCL_BO_SYNC_BO_TO_DEVICE, shipment->offset,
                    shipment->size, &shipment->error);
    return NULL;
}

bool buffers_ship(Card *card, const Buffer *buffers, size_t count, size_t offset, size_t size,
                  AccelError *error)
{
    Shipment *shipment = host_new(1, sizeof *shipment, error);
    if (!shipment)
        return false;
    *shipment = (Shipment){.earlier = card->shipment, buffers, count, offset, size, card->broken};
    if (pthread_create(&shipment->thread, NULL, ship, shipment) != 0) {
        free(shipment);
        return accel_fail(error, ACCEL_TOO_LARGE, "the host cannot start a thread");
    }
    card->shipment = shipment;
    return true;
}

static bool is_working(Card *card, AccelError *error)
{
    await_shipment(&card->shipment, &card->broken);
    if (card->broken.status)
        *error = card->broken;
    return !card->broken.status;
}

bool buffer_mirror(Card *card, Buffer *buffer, const Unit *unit, void *host, size_t size,
                   AccelError *error)
{
    if (!is_working(card, error))
        return false;
    xrtBufferHandle handle = NULL;
    if (size <= card->capacity - card->allocated)
        handle = host ? xrtBOAllocUserPtr(card->handle, host, size, XRT_BO_FLAGS_NONE, unit->group)
                      : xrtBOAlloc(card->handle, size, XRT_BO_FLAGS_NONE, unit->group);
    if (!handle)
        return fail_with_messages(
            error, ACCEL_TOO_LARGE,
            "the card has no room for %.1f MB more, with %.1f MB of %.1f in use", size / 1e6,
            card->allocated / 1e6, card->capacity / 1e6);
    *buffer = (Buffer){handle, xrtBOMap(handle), size, unit->bank};
    card->allocated += size;
    return true;
}

bool buffer_reserve(Card *card, Buffer *buffer, const Unit *unit, size_t size, AccelError *error)
{
    if (!is_working(card, error))
        return false;
    if (buffer->handle && buffer->size >= size && buffer->bank == unit->bank)
        return true;
    buffer_free(card, buffer);
    return buffer_mirror(card, buffer, unit, NULL, whole_pages(size), error);
}

void buffer_free(Card *card, Buffer *buffer)
{
    await_shipment(&card->shipment, &card->broken);
    if (buffer->handle)
        xrtBOFree(buffer->handle);
    card->allocated -= buffer->size;
    *buffer = (Buffer){0};
}

static bool transfer(Card *card, const Buffer *buffer, enum xclBOSyncDirection direction,
                     size_t size, AccelError *error)
{
    if (is_working(card, error))
        sync_buffer(buffer, direction, 0, size, &card->broken);
    return is_working(card, error);
}

bool buffer_send(Card *card, const Buffer *buffer, size_t size, AccelError *error)
{
    return transfer(card, buffer, XCL_BO_SYNC_BO_TO_DEVICE, size, error);
}

bool buffer_fetch(Card *card, const Buffer *buffer, size_t size, AccelError *error)
{
    return transfer(card, buffer, XCL_BO_SYNC_BO_FROM_DEVICE, size, error);
}

/* xrtRunSetArg is variadic, and checks no types: hence only buffers and 32-bit integers. */
bool unit_start(Card *card, Unit *unit, const Buffer *const *buffers, const uint32_t *scalars,
                uint64_t cycles, AccelError *error)
{
    if (!is_working(card, error))
        return false;
    const KernelSignature *kernel = &KERNELS[unit->kind];
    int failed = 0;
    for (unsigned b = 0; b < kernel->buffers; b++)
        failed |= xrtRunSetArg(unit->run, b, buffers[b]->handle);
    for (unsigned s = 0; s < kernel->scalars; s++)
        failed |= xrtRunSetArg(unit->run, kernel->buffers + s, scalars[s]);
    if (failed || xrtRunStart(unit->run) != 0)
        fail_with_messages(&card->broken, ACCEL_FAILED, "compute unit %s would not start",
                           unit->name);
    unit->cycles = cycles + 1;
    return is_working(card, error);
}

bool unit_wait(Card *card, Unit *unit, AccelError *error)
{
    if (unit->cycles == 0 || card->broken.status)
        return is_working(card, error);
    double allowed_s = card->patience_s + unit->cycles / card->driver->slowest_hz;
    double deadline = omp_get_wtime() + allowed_s;
    unit->cycles = 0;

    /* One more slice follows the deadline, in case this process was suspended across it. */
    enum ert_cmd_state state = ERT_CMD_STATE_TIMEOUT;
    for (bool late = false; state == ERT_CMD_STATE_TIMEOUT && !late;) {
        late = omp_get_wtime() > deadline;
        state = xrtRunWaitFor(unit->run, WAIT_SLICE_MS);
    }
    if (state == ERT_CMD_STATE_TIMEOUT)
        fail_with_messages(&card->broken, ACCEL_HUNG, "compute unit %s hung: no answer in %.1f s",
                           unit->name, allowed_s);
    else if (state != ERT_CMD_STATE_COMPLETED)
        fail_with_messages(&card->broken, ACCEL_FAILED, "compute unit %s failed (command state %d)",
                           unit->name, state);
    return is_working(card, error);
}
