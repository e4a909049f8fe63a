/* The simulated card's buffers. Each has a device copy apart from the host's, which starts as NaNs
 * and ends at a page that cannot be touched. */
#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "hls/sim/card.h"

static size_t whole_pages(size_t size)
{
    return roundup(size, (size_t)getpagesize());
}

static char *map_guarded(size_t size)
{
    char *memory = mmap(NULL, whole_pages(size + getpagesize()), PROT_NONE,
                        MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        return NULL;
    mprotect(memory, whole_pages(size), PROT_READ | PROT_WRITE);
    return memory;
}

static void unmap_guarded(char *memory, size_t size)
{
    munmap(memory, whole_pages(size + getpagesize()));
}

static unsigned bank_of(const SimBuffer *buffer)
{
    return buffer->flags & XRT_BO_FLAGS_MEMIDX_MASK;
}

/* An address names its slot, so that a launch finds its buffers without a search. */
static uint64_t address_of(xclBufferHandle slot)
{
    return (slot + UINT64_C(1)) * SIM_BANK_BYTES;
}

SimBuffer *sim_buffer_at(SimCard *card, unsigned bank, uint64_t address)
{
    uint64_t slot = address / SIM_BANK_BYTES - 1;
    if (slot >= MAX_BUFFERS || address != address_of(slot))
        return NULL;
    SimBuffer *buffer = &card->buffers[slot];
    return buffer->device && bank_of(buffer) == bank ? buffer : NULL;
}

static xclBufferHandle free_slot(const SimCard *card)
{
    for (xclBufferHandle slot = 0; slot < MAX_BUFFERS; slot++)
        if (!card->buffers[slot].host)
            return slot;
    return XRT_NULL_BO;
}

/* XRT asks for data buffers here, having allocated their host copies itself. */
xclBufferHandle xclAllocUserPtrBO(xclDeviceHandle handle, void *userptr, size_t size,
                                  unsigned flags)
{
    SimCard *card = handle;
    SimBuffer buffer = {.host = userptr, .size = size, .flags = flags};
    xclBufferHandle slot = free_slot(card);
    unsigned bank = bank_of(&buffer);
    if (slot == XRT_NULL_BO || bank >= BANKS || size > SIM_BANK_BYTES - card->bank_used[bank])
        return XRT_NULL_BO;
    buffer.device = map_guarded(size);
    if (!buffer.device)
        return XRT_NULL_BO;
    memset(buffer.device, 0xff, size);
    card->bank_used[bank] += size;
    card->buffers[slot] = buffer;
    return slot;
}

/* And for command buffers here, which have no device copy. */
xclBufferHandle xclAllocBO(xclDeviceHandle handle, size_t size, int unused, unsigned flags)
{
    (void)unused;
    SimCard *card = handle;
    xclBufferHandle slot = free_slot(card);
    char *host = slot != XRT_NULL_BO && flags & XCL_BO_FLAGS_EXECBUF ? map_guarded(size) : NULL;
    if (!host)
        return XRT_NULL_BO;
    card->buffers[slot] = (SimBuffer){.host = host, .size = size, .flags = flags};
    return slot;
}

void xclFreeBO(xclDeviceHandle handle, xclBufferHandle boHandle)
{
    SimCard *card = handle;
    SimBuffer *buffer = &card->buffers[boHandle];
    if (buffer->device)
        card->bank_used[bank_of(buffer)] -= buffer->size;
    unmap_guarded(buffer->device ? buffer->device : buffer->host, buffer->size);
    *buffer = (SimBuffer){0};
}

void *xclMapBO(xclDeviceHandle handle, xclBufferHandle boHandle, bool write)
{
    (void)write;
    return ((SimCard *)handle)->buffers[boHandle].host;
}

int xclUnmapBO(xclDeviceHandle handle, xclBufferHandle boHandle, void *addr)
{
    return addr == xclMapBO(handle, boHandle, false) ? 0 : -EINVAL;
}

int xclGetBOProperties(xclDeviceHandle handle, xclBufferHandle boHandle,
                       struct xclBOProperties *properties)
{
    const SimBuffer *buffer = &((SimCard *)handle)->buffers[boHandle];
    *properties = (struct xclBOProperties){.handle = boHandle,
                                           .flags = buffer->flags,
                                           .size = buffer->size,
                                           .paddr = address_of(boHandle)};
    return 0;
}

int xclSyncBO(xclDeviceHandle handle, xclBufferHandle boHandle, enum xclBOSyncDirection dir,
              size_t size, size_t offset)
{
    SimCard *card = handle;
    const SimBuffer *buffer = &card->buffers[boHandle];
    if (!buffer->device || offset > buffer->size || size > buffer->size - offset)
        return -EINVAL;
    if (buffer->launches)
        return -EBUSY; /* on a real card, a race */
    if (dir == XCL_BO_SYNC_BO_TO_DEVICE) {
        memcpy(buffer->device + offset, buffer->host + offset, size);
        return 0;
    }
    memcpy(buffer->host + offset, buffer->device + offset, size);
    if (card->clock < buffer->ready_at)
        card->clock = buffer->ready_at;
    return 0;
}
