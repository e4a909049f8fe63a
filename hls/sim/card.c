/* Opening, programming and claiming the simulated card. */
#include "hls/sim/card.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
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

/* A process has one card of its own, unless SVMPOOL_SIM_HOST names a folder. Then all processes
 * share a card for each of its files 0, 1 ..., and a claim locks that file. */
static bool find_card(unsigned index, int *shared)
{
    const char *host = getenv("SVMPOOL_SIM_HOST");
    *shared = -1;
    if (!host)
        return index == 0;
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%u", host, index);
    *shared = open(path, O_RDONLY | O_CLOEXEC);
    return *shared >= 0;
}

static bool is_taken(SimCard *card)
{
    return sim_injection(card) == INJECT_BUSY ||
           (card->shared >= 0 && flock(card->shared, LOCK_EX | LOCK_NB) != 0);
}

xclDeviceHandle xclOpen(unsigned deviceIndex, const char *unused1, enum xclVerbosityLevel unused2)
{
    (void)unused1, (void)unused2;
    int shared;
    SimCard *card = find_card(deviceIndex, &shared) ? calloc(1, sizeof *card) : NULL;
    if (!card)
        return NULL;
    card->shared = shared;
    card->runtime = runtime_attach(card, deviceIndex);
    return card;
}

void xclClose(xclDeviceHandle handle)
{
    SimCard *card = handle;
    runtime_detach(card->runtime);
    if (card->shared >= 0)
        close(card->shared);
    free(card);
}

int xclLoadXclBin(xclDeviceHandle handle, const struct axlf *buffer)
{
    SimCard *card = handle;
    card->programmed = memcmp(buffer->m_header.uuid, SIM_UUID, sizeof SIM_UUID) == 0 &&
                       runtime_register(card->runtime, buffer);
    return card->programmed ? 0 : -EOPNOTSUPP;
}

int xclOpenContext(xclDeviceHandle handle, const xuid_t xclbinId, unsigned ipIndex, bool shared)
{
    (void)xclbinId;
    SimCard *card = handle;
    if (ipIndex == VIRTUAL_UNIT)
        return 0;
    if (!card->programmed || ipIndex >= sim_unit_count() || shared)
        return -EINVAL;
    if (card->units[ipIndex].claimed || is_taken(card))
        return -EBUSY;
    card->units[ipIndex].claimed = true;
    return 0;
}

int xclCloseContext(xclDeviceHandle handle, const xuid_t xclbinId, unsigned ipIndex)
{
    (void)xclbinId;
    if (ipIndex < sim_unit_count())
        ((SimCard *)handle)->units[ipIndex].claimed = false;
    return 0;
}
