/* The simulated board as its xclbin describes it, and what it offers beyond a real card's driver.
 */
#pragma once

#include "hls/design.h"

#define SIM_PLATFORM "svmpool_simulated_card"
#define SIM_UUID "svmpool-simcard"
#define SIM_BANK_BYTES (UINT64_C(1) << 30)

enum {
    SIM_MAX_UNITS = 32 /* that one mask of a command can name */
};

/* Modelled cycles since the card was opened. `card` is an xclDeviceHandle. */
uint64_t simulated_card_cycles(void *card);

static inline unsigned sim_unit_count(void)
{
    unsigned count = 0;
    for (KernelKind kind = 0; kind < KERNEL_KINDS; kind++)
        count += KERNELS[kind].units;
    return count;
}

static inline KernelKind sim_unit_kind(unsigned unit)
{
    KernelKind kind = 0;
    while (unit >= KERNELS[kind].units)
        unit -= KERNELS[kind++].units;
    return kind;
}

/* Backwards, so that a host which guesses instead of asking gets it wrong. */
static inline unsigned sim_unit_bank(unsigned unit)
{
    return BANKS - 1 - unit % BANKS;
}

/* As Vitis lays out control registers: from 0x10, with a reserved word after each argument. */
static inline unsigned sim_argument_offset(const KernelSignature *kernel, unsigned argument)
{
    unsigned buffers = argument < kernel->buffers ? argument : kernel->buffers;
    return 0x10 + 12 * buffers + 8 * (argument - buffers);
}
