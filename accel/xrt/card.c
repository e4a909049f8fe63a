/* Opening a card, programming it, and claiming its compute units. */
#include "accel/xrt/card.h"

#include <stdlib.h>
#include <string.h>

#include "accel/xrt/driver.h"
#include "accel/xrt/xclbin.h"
#include "hls/sim/board.h"

#define DEFAULT_PATIENCE_S 10.0

static bool open_handle(Card *card, const char *unit, AccelError *error)
{
    card->simulated = strcmp(unit, "sim") == 0;
    size_t digits = strspn(unit, "0123456789");
    if (!card->simulated && (digits == 0 || digits > 4 || unit[digits]))
        return accel_fail(error, ACCEL_UNAVAILABLE,
                          "\"xrt:%s\" is not a card: use xrt:0, xrt:1 ... or xrt:sim", unit);
    if (!driver_load(card->simulated, error))
        return false;
    card->handle = xrtDeviceOpen(strtoul(unit, NULL, 10));
    if (card->handle)
        return true;
    char versions[64];
    driver_versions(versions, sizeof versions);
    return accel_fail(error, ACCEL_UNAVAILABLE,
                      "cannot open Alveo card %s: this host has %zu (%s); xrt:sim needs no card",
                      unit, driver_card_count(), versions);
}

/* Notes a unit if it runs one of our kernels, and refuses another version of one. */
static bool note_unit(Card *card, const char *name, const char *path, AccelError *error)
{
    int length = strcspn(name, ":");
    for (KernelKind kind = 0; kind < KERNEL_KINDS; kind++) {
        const char *wanted = KERNELS[kind].name;
        if (!name[length] || strncmp(name, wanted, strrchr(wanted, 'v') - wanted) != 0)
            continue;
        if (strncmp(name, wanted, length) != 0 || wanted[length])
            return accel_fail(error, ACCEL_UNAVAILABLE,
                              "%s has kernel %.*s, but this version of svmpool needs %s: build "
                              "the xclbin again",
                              path, length, name, wanted);
        if (card->unit_count[kind] == BANKS)
            continue;
        Unit *unit = &card->units[kind][card->unit_count[kind]++];
        unit->kind = kind;
        snprintf(unit->name, sizeof unit->name, "%s:{%s}", wanted, name + length + 1);
    }
    return true;
}

static bool find_units(Card *card, const struct axlf *xclbin, const char *path, AccelError *error)
{
    const char *name;
    for (size_t index = 0; (name = xclbin_unit(xclbin, index)); index++)
        if (!note_unit(card, name, path, error))
            return false;
    return card->unit_count[KERNEL_ROWS32] > 0 ||
           accel_fail(error, ACCEL_UNAVAILABLE, "%s has no kernel %s: it is not svmpool's xclbin",
                      path, KERNELS[KERNEL_ROWS32].name);
}

static bool program(Card *card, const struct axlf *xclbin, const char *path, AccelError *error)
{
    const char *platform = xclbin_platform(xclbin);
    if (card->simulated != (strcmp(platform, SIM_PLATFORM) == 0))
        return accel_fail(error, ACCEL_UNAVAILABLE, "%s was built for %s, not for a %s card", path,
                          platform, card->simulated ? "simulated" : "real");
    if (xrtDeviceLoadXclbin(card->handle, xclbin) == 0)
        return true;
    char versions[64];
    driver_versions(versions, sizeof versions);
    return accel_fail(error, ACCEL_UNAVAILABLE,
                      "the card refused %s: it needs the platform %s, an idle card, and matching "
                      "versions (%s)",
                      path, platform, versions);
}

/* Exclusive claims are what keep other processes, and other xclbins, off the card. */
static bool claim_unit(Card *card, Unit *unit, const struct axlf *xclbin, AccelError *error)
{
    unit->kernel = xrtPLKernelOpenExclusive(card->handle, xclbin->m_header.uuid, unit->name);
    unit->run = unit->kernel ? xrtRunOpen(unit->kernel) : NULL;
    if (!unit->run)
        return accel_fail(error, ACCEL_UNAVAILABLE,
                          "cannot claim compute unit %s: another process may own the card",
                          unit->name);
    unit->bank = xrtKernelArgGroupId(unit->kernel, 0);
    bool wired = xclbin_bank_bytes(xclbin, unit->bank) > 0;
    for (unsigned b = 1; b < KERNELS[unit->kind].buffers; b++)
        wired = wired && xrtKernelArgGroupId(unit->kernel, b) == unit->bank;
    return wired || accel_fail(error, ACCEL_UNAVAILABLE,
                               "the xclbin must wire all ports of %s to one bank", unit->name);
}

/* Rows are shared evenly among the units, so the unit with the least memory sets the limit. */
static uint64_t row_capacity(const Card *card, const struct axlf *xclbin)
{
    const Unit *units = card->units[KERNEL_ROWS32];
    size_t count = card->unit_count[KERNEL_ROWS32];
    uint64_t least = UINT64_MAX;
    for (size_t u = 0; u < count; u++) {
        size_t sharers = 1;
        for (size_t other = 0; other < count; other++)
            sharers += other != u && units[other].bank == units[u].bank;
        least = smaller(least, xclbin_bank_bytes(xclbin, units[u].bank) / sharers);
    }
    return least * count;
}

static bool start_design(Card *card, const struct axlf *xclbin, const char *path, AccelError *error)
{
    if (!find_units(card, xclbin, path, error) || !program(card, xclbin, path, error))
        return false;
    for (KernelKind kind = 0; kind < KERNEL_KINDS; kind++)
        for (size_t u = 0; u < card->unit_count[kind]; u++)
            if (!claim_unit(card, &card->units[kind][u], xclbin, error))
                return false;
    card->capacity = row_capacity(card, xclbin);
    return true;
}

static bool read_patience(Card *card, AccelError *error)
{
    const char *text = getenv("SVMPOOL_XRT_TIMEOUT_S");
    char *end = "";
    card->patience_s = text && *text ? strtod(text, &end) : DEFAULT_PATIENCE_S;
    return (!*end && card->patience_s > 0) ||
           accel_fail(error, ACCEL_UNAVAILABLE,
                      "SVMPOOL_XRT_TIMEOUT_S must be a positive number of seconds, not \"%s\"",
                      text);
}

bool card_open(Card *card, const char *unit, const AccelOptions *options, AccelInfo *info,
               AccelError *error)
{
    if (!read_patience(card, error) || !open_handle(card, unit, error))
        return false;
    if (!options->xclbin && !card->simulated)
        return accel_fail(error, ACCEL_UNAVAILABLE,
                          "xrt:%s needs --xclbin FILE, which ./dev xclbin builds", unit);
    char installed[PATH_MAX];
    driver_simulator_path("xclbin", installed);
    const char *path = options->xclbin ? options->xclbin : installed;
    struct axlf *xclbin = xclbin_read(path, error);
    bool started = xclbin && start_design(card, xclbin, path, error);
    if (started) {
        if (options->memory_bytes)
            card->capacity = smaller(card->capacity, options->memory_bytes);
        *info = (AccelInfo){.memory_bytes = card->capacity,
                            .max_columns = ROWS_MAX_FEATURES,
                            .threads = 1,
                            .float64 = card->unit_count[KERNEL_ROWS64] > 0,
                            .simulated = card->simulated,
                            .abilities = CARD_ABILITIES};
        snprintf(info->id, sizeof info->id, "xrt:%s", unit);
        snprintf(info->name, sizeof info->name, "%s",
                 card->simulated ? "Simulated Alveo card" : xclbin_platform(xclbin));
    }
    free(xclbin);
    return started;
}

/* XRT cannot abort a hung kernel. Resetting the card is for its operator to decide. */
void card_close(Card *card)
{
    if (!card->handle)
        return;
    for (KernelKind kind = 0; kind < KERNEL_KINDS; kind++)
        for (size_t u = 0; u < card->unit_count[kind]; u++) {
            const Unit *unit = &card->units[kind][u];
            if (unit->run)
                xrtRunClose(unit->run);
            if (unit->kernel)
                xrtKernelClose(unit->kernel);
        }
    xrtDeviceClose(card->handle);
}
