/* The simulated card's compute units. A launch runs only once the host waits for it: the latest
 * that a real card could finish, and so the hardest case for a host that forgets to wait. */
#include <errno.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "hls/meter.h"
#include "hls/sim/card.h"
#include "hls/sim/kernels.h"

_Thread_local Meter meter;

void meter_drain(unsigned depth)
{
    uint64_t slowest = howmany(meter.bytes, WORD_BYTES);
    for (unsigned stage = 0; stage < METER_STAGES; stage++)
        if (slowest < meter.busy[stage])
            slowest = meter.busy[stage];
    meter = (Meter){.cycles = meter.cycles + slowest + depth};
}

/* Flips a bit in each result, as a bad memory line would: numbers stay finite and plausible. */
static void spoil(const SimUnit *unit, SimResults results)
{
    const SimBuffer *buffer = unit->buffers[results.buffer];
    for (size_t at = results.middle_byte; at < buffer->size - results.spare_bytes;
         at += results.value_bytes)
        buffer->device[at] ^= 0x08;
}

static enum ert_cmd_state run_launch(KernelKind kind, SimUnit *unit, Injection injection)
{
    meter = (Meter){0};
    SimResults results = SIM_KERNELS[kind](unit);
    unit->clock += meter.cycles;
    if (injection == INJECT_WRONG)
        spoil(unit, results);
    return results.failed || injection == INJECT_ERROR ? ERT_CMD_STATE_ERROR
                                                       : ERT_CMD_STATE_COMPLETED;
}

static void finish_launch(KernelKind kind, SimUnit *unit, enum ert_cmd_state state)
{
    for (unsigned b = 0; b < KERNELS[kind].buffers; b++) {
        unit->buffers[b]->launches--;
        unit->buffers[b]->ready_at = unit->clock;
    }
    unit->command->state = state;
    unit->command = NULL;
}

static bool decode_arguments(SimCard *card, unsigned index,
                             const struct ert_start_kernel_cmd *command)
{
    const KernelSignature *kernel = &KERNELS[sim_unit_kind(index)];
    const char *registers = (const char *)sim_registers(command);
    SimUnit *unit = &card->units[index];
    for (unsigned b = 0; b < kernel->buffers; b++) {
        uint64_t address;
        memcpy(&address, registers + sim_argument_offset(kernel, b), sizeof address);
        unit->buffers[b] = sim_buffer_at(card, sim_unit_bank(index), address);
        if (!unit->buffers[b])
            return false;
        unit->memory[b] = unit->buffers[b]->device;
    }
    for (unsigned s = 0; s < kernel->scalars; s++)
        memcpy(&unit->scalars[s], registers + sim_argument_offset(kernel, kernel->buffers + s),
               sizeof *unit->scalars);
    return true;
}

/* A launch must name one idle unit, and buffers in that unit's bank. */
int xclExecBuf(xclDeviceHandle handle, xclBufferHandle cmdBO)
{
    SimCard *card = handle;
    struct ert_start_kernel_cmd *command = (void *)card->buffers[cmdBO].host;
    if (command->opcode != ERT_START_CU || __builtin_popcount(command->cu_mask) != 1)
        return -EINVAL;
    unsigned index = __builtin_ctz(command->cu_mask);
    if (index >= sim_unit_count())
        return -EINVAL;
    SimUnit *unit = &card->units[index];
    if (!unit->claimed || unit->command || !decode_arguments(card, index, command))
        return -EINVAL;

    for (unsigned b = 0; b < KERNELS[sim_unit_kind(index)].buffers; b++)
        unit->buffers[b]->launches++;
    if (unit->clock < card->clock)
        unit->clock = card->clock;
    unit->command = command;
    command->state = ERT_CMD_STATE_QUEUED;
    return 0;
}

int xclExecWait(xclDeviceHandle handle, int timeoutMilliSec)
{
    SimCard *card = handle;
    Injection injection = sim_injection(card);
    unsigned started[SIM_MAX_UNITS], count = 0;
    for (unsigned index = 0; index < sim_unit_count(); index++)
        if (card->units[index].command)
            started[count++] = index;
    if (count == 0 || injection == INJECT_HANG) {
        usleep(1000 * (timeoutMilliSec < 1000 ? timeoutMilliSec : 1000));
        return 0;
    }

    enum ert_cmd_state states[SIM_MAX_UNITS];
#pragma omp parallel for schedule(dynamic) if (count > 1)
    for (unsigned s = 0; s < count; s++)
        states[s] = run_launch(sim_unit_kind(started[s]), &card->units[started[s]], injection);
    for (unsigned s = 0; s < count; s++)
        finish_launch(sim_unit_kind(started[s]), &card->units[started[s]], states[s]);
    return 1;
}
