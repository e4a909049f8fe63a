/* Opening a card, programming it, and claiming its compute units. */
#include "accel/xrt/card.h"

#include <stdlib.h>
#include <string.h>

#include "accel/address.h"
#include "accel/xrt/messages.h"
#include "accel/xrt/scan.h"
#include "accel/xrt/xclbin.h"
#include "hls/sim/board.h"

static bool open_handle(Card *card, const char *unit, AccelError *error)
{
    if (card->driver->kind == DRIVER_SIMULATION)
        card->handle = xrtDeviceOpen(0);
    else if (is_pci_address(unit))
        card->handle = xrtDeviceOpenByBDF(unit);
    else if (is_device_number(unit) && strlen(unit) <= 4)
        card->handle = xrtDeviceOpen(strtoul(unit, NULL, 10));
    else
        return accel_fail(error, ACCEL_UNAVAILABLE,
                          "\"xrt:%s\" is not a card: use a number, as in xrt:0, an address, as in "
                          "xrt:0000:3b:00.1, or xrt:sim",
                          unit);
    if (card->handle)
        return true;
    CardAddress cards[MAX_CARDS];
    return fail_with_messages(error, ACCEL_UNAVAILABLE,
                              "cannot open Alveo card %s: this process can reach %zu (%s), and "
                              "xrt:sim needs none",
                              unit, scan_cards("", cards, MAX_CARDS), messages_versions().text);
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
        if (card->unit_count[kind] == MAX_UNITS)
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
    static const char *const TARGETS[] = {
        [DRIVER_CARD] = "a real card",
        [DRIVER_EMULATION] = "hardware emulation (XCL_EMULATION_MODE=hw_emu)",
        [DRIVER_SIMULATION] = "the simulated card",
    };
    DriverKind target = strcmp(xclbin_platform(xclbin), SIM_PLATFORM) == 0 ? DRIVER_SIMULATION
                        : xclbin_is_for_emulation(xclbin)                  ? DRIVER_EMULATION
                                                                           : DRIVER_CARD;
    if (target != card->driver->kind)
        return accel_fail(error, ACCEL_UNAVAILABLE, "%s was built for %s, not for %s", path,
                          TARGETS[target], TARGETS[card->driver->kind]);
    return xrtDeviceLoadXclbin(card->handle, xclbin) == 0 ||
           fail_with_messages(error, ACCEL_UNAVAILABLE, "the card refused %s (%s)", path,
                              messages_versions().text);
}

/* From XRT 2.15, a memory group has its unit's hardware context above the bank's 16 bits. */
static int bank_of(int group)
{
    return group & 0xffff;
}

/* Exclusive claims are what keep other processes, and other xclbins, off the card. */
static bool claim_unit(Card *card, Unit *unit, const struct axlf *xclbin, AccelError *error)
{
    unit->kernel = xrtPLKernelOpenExclusive(card->handle, xclbin->m_header.uuid, unit->name);
    unit->run = unit->kernel ? xrtRunOpen(unit->kernel) : NULL;
    if (!unit->run)
        return fail_with_messages(error, ACCEL_UNAVAILABLE, "cannot claim compute unit %s",
                                  unit->name);
    unit->group = xrtKernelArgGroupId(unit->kernel, 0);
    unit->bank = bank_of(unit->group);
    bool wired = xclbin_bank_bytes(xclbin, unit->bank) > 0;
    for (unsigned b = 1; b < KERNELS[unit->kind].buffers; b++)
        wired = wired && bank_of(xrtKernelArgGroupId(unit->kernel, b)) == unit->bank;
    return wired ||
           fail_with_messages(error, ACCEL_UNAVAILABLE,
                              "the xclbin must wire all buffers of %s to one bank", unit->name);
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
    card->patience_s = text && *text ? strtod(text, &end) : card->driver->patience_s;
    return (!*end && card->patience_s > 0) ||
           accel_fail(error, ACCEL_UNAVAILABLE,
                      "SVMPOOL_XRT_TIMEOUT_S must be a positive number of seconds, not \"%s\"",
                      text);
}

bool card_open(Card *card, const char *unit, const AccelOptions *options, AccelInfo *info,
               AccelError *error)
{
    const Driver *driver = card->driver = driver_load(unit, error);
    if (!driver || !read_patience(card, error) || !open_handle(card, unit, error))
        return false;
    if (!options->xclbin && driver->kind != DRIVER_SIMULATION)
        return accel_fail(error, ACCEL_UNAVAILABLE,
                          "xrt:%s needs --xclbin FILE, which ./dev xclbin builds", unit);
    char installed[PATH_MAX];
    driver_simulator_path("simulated-card.xclbin", installed);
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
                            .int16 = card->unit_count[KERNEL_ROWS16] > 0,
                            .simulated = driver->kind != DRIVER_CARD,
                            .abilities = CARD_ABILITIES};
        snprintf(info->id, sizeof info->id, "xrt:%s", unit);
        snprintf(info->name, sizeof info->name, "%s",
                 driver->name ? driver->name : xclbin_platform(xclbin));
    }
    free(xclbin);
    return started;
}

/* XRT's C interface cannot abort a hung kernel. Resetting the card is for its operator to decide.
 */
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
    *card = (Card){0};
}
