/* Opening, programming and claiming the simulated card. */
#include "hls/sim/card.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "hls/sim/runtime.h"

/* XRT claims this to hold an xclbin in place without claiming any of its units. */
#define VIRTUAL_UNIT UINT32_MAX

Injection sim_injection(SimCard *card)
{
    static const char *const NAMES[] = {"", "hang", "error", "wrong", "busy"};
    const char *path = getenv("SVMPOOL_SIM_FAULT_FILE");
    FILE *file = path ? fopen(path, "re") : NULL;
    if (!file)
        return card->injection;
    char name[16];
    if (fscanf(file, "%15s", name) == 1)
        for (Injection injection = INJECT_HANG; injection <= INJECT_BUSY; injection++)
            if (strcmp(name, NAMES[injection]) == 0 && unlink(path) == 0)
                card->injection = injection;
    fclose(file);
    return card->injection;
}

uint64_t simulated_card_cycles(void *card)
{
    return ((SimCard *)card)->clock;
}

/* NOLINTNEXTLINE(readability-redundant-declaration): the one in xrt.h is no prototype */
unsigned xclProbe(void);

unsigned xclProbe(void)
{
    return 1;
}

xclDeviceHandle xclOpen(unsigned deviceIndex, const char *unused1, enum xclVerbosityLevel unused2)
{
    (void)unused1, (void)unused2;
    SimCard *card = deviceIndex == 0 ? calloc(1, sizeof *card) : NULL;
    if (card)
        card->runtime = runtime_attach(card, deviceIndex);
    return card;
}

void xclClose(xclDeviceHandle handle)
{
    SimCard *card = handle;
    runtime_detach(card->runtime);
    free(card);
}

int xclLoadXclBin(xclDeviceHandle handle, const struct axlf *buffer)
{
    SimCard *card = handle;
    card->programmed =
        memcmp(buffer->m_header.m_platformVBNV, SIM_PLATFORM, sizeof SIM_PLATFORM) == 0 &&
        runtime_register(card->runtime, buffer);
    return card->programmed ? 0 : -EOPNOTSUPP;
}

int xclOpenContext(xclDeviceHandle handle, const xuid_t xclbinId, unsigned ipIndex, bool shared)
{
    (void)xclbinId;
    SimCard *card = handle;
    if (ipIndex == VIRTUAL_UNIT)
        return 0;
    if (!card->programmed || ipIndex >= SIM_UNITS || shared)
        return -EINVAL;
    if (card->units[ipIndex].claimed || sim_injection(card) == INJECT_BUSY)
        return -EBUSY;
    card->units[ipIndex].claimed = true;
    return 0;
}

int xclCloseContext(xclDeviceHandle handle, const xuid_t xclbinId, unsigned ipIndex)
{
    (void)xclbinId;
    if (ipIndex < SIM_UNITS)
        ((SimCard *)handle)->units[ipIndex].claimed = false;
    return 0;
}
