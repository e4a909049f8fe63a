/* A simulated card: a driver library that stands below the real XRT, in place of libxrt_core.
 * It is strict, so that a missing sync, a missing wait, a wrong bank or an overrun fails a test.
 * One thread at a time may use a card. */
#pragma once

#include <ert.h>
#include <stdbool.h>
#include <xrt.h>

#include "hls/sim/board.h"

enum {
    MAX_BUFFERS = 1024,
    MAX_ARGUMENTS = 8
};

typedef struct {
    char *host;   /* NULL in a free slot */
    char *device; /* the card's own copy; NULL in a command buffer */
    size_t size;
    unsigned flags;
    unsigned launches; /* that use it, and have not finished */
    uint64_t ready_at; /* when, by the model, the last of them finished */
} SimBuffer;

typedef struct {
    bool claimed;
    struct ert_start_kernel_cmd *command; /* the launch in progress, or NULL */
    SimBuffer *buffers[MAX_ARGUMENTS];
    void *memory[MAX_ARGUMENTS]; /* the card's copies of them */
    uint32_t scalars[MAX_ARGUMENTS];
    uint64_t clock;
} SimUnit;

typedef enum {
    INJECT_NOTHING,
    INJECT_HANG,
    INJECT_ERROR,
    INJECT_WRONG,
    INJECT_BUSY,
} Injection;

typedef struct {
    void *runtime; /* XRT's own object for the card */
    int shared;    /* the file that stands for a card of SVMPOOL_SIM_HOST, or -1 */
    bool programmed;
    Injection injection;
    uint64_t clock; /* the host's: it catches up with a unit's when it reads that unit's results */
    uint64_t bank_used[BANKS];
    SimUnit units[SIM_MAX_UNITS];
    SimBuffer buffers[MAX_BUFFERS];
} SimCard;

/* The control registers that a command would write, from offset 0. */
static inline const uint32_t *sim_registers(const struct ert_start_kernel_cmd *command)
{
    return &command->cu_mask + 1 + command->extra_cu_masks;
}

/* The buffer that starts at this address in the bank, or NULL. */
SimBuffer *sim_buffer_at(SimCard *card, unsigned bank, uint64_t address);

/* Takes up the fault named in the file SVMPOOL_SIM_FAULT_FILE, if that exists, and deletes the
 * file. The fault lasts until the card is closed. */
Injection sim_injection(SimCard *card);
