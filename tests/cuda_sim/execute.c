/* Runs a block's threads in step, which spreads the cost of interpreting over all of them. When
 * their paths part, those furthest behind go first, so that they meet again. */
#include "tests/cuda_sim/memory.h"
#include "tests/cuda_sim/trap.h"

#include <string.h>

typedef enum {
    RUNNING,
    AT_BARRIER,
    RETURNED,
} State;

typedef struct {
    const Kernel *kernel;
    _Alignas(16) char parameters[PARAMETER_BYTES];
    uint32_t next[THREADS]; /* each thread's instruction */
    State state[THREADS];
} Block;

static void *locate(Block *block, const Instruction *instruction, unsigned thread)
{
    uint64_t address = block->kernel->registers[instruction->base][thread] + instruction->offset;
    size_t bytes = (size_t)instruction->bytes * instruction->count;
    if (instruction->space != SPACE_PARAMETERS)
        return memory_access(instruction->space, address, bytes, instruction->kind, thread);
    if (address > PARAMETER_BYTES || address + bytes > block->kernel->parameter_bytes)
        trap("stray read of a parameter");
    return block->parameters + address;
}

static uint64_t value_at(const void *cells, size_t bytes, size_t i)
{
    switch (bytes) {
    case 1:
        return ((const uint8_t *)cells)[i];
    case 2:
        return ((const uint16_t *)cells)[i];
    case 4:
        return ((const uint32_t *)cells)[i];
    default:
        return ((const uint64_t *)cells)[i];
    }
}

static void load(Block *block, const Instruction *instruction, unsigned thread)
{
    const void *cells = locate(block, instruction, thread);
    for (size_t i = 0; i < instruction->count; i++)
        block->kernel->registers[instruction->operand[i]][thread] =
            value_at(cells, instruction->bytes, i);
}

static void store(Block *block, const Instruction *instruction, unsigned thread)
{
    void *cells = locate(block, instruction, thread);
    for (size_t i = 0; i < instruction->count; i++) {
        uint64_t value = block->kernel->registers[instruction->operand[i]][thread];
        if (instruction->bytes == sizeof value)
            ((uint64_t *)cells)[i] = value;
        else
            ((uint32_t *)cells)[i] = value;
    }
}

static void raise_atomically(Register *registers, const Instruction *instruction, unsigned thread)
{
    uint64_t address = registers[instruction->base][thread] + instruction->offset;
    uint32_t *cell = memory_access(SPACE_SHARED, address, sizeof *cell, ATOMIC_MAX, thread);
    uint32_t value = registers[instruction->operand[1]][thread];
    registers[instruction->operand[0]][thread] = *cell;
    *cell = value > *cell ? value : *cell;
}

static void unpack(Register *registers, const uint32_t *operand, unsigned thread)
{
    uint64_t both = registers[operand[2]][thread];
    registers[operand[0]][thread] = (uint32_t)both;
    registers[operand[1]][thread] = both >> 32;
}

/* Any instruction but those that change the flow. */
static void perform(Block *block, const Instruction *instruction, const Lanes *lanes)
{
    Register *registers = block->kernel->registers;
    const uint32_t *operand = instruction->operand;
    if (instruction->kind == COMPUTE) {
        instruction->operation(lanes, registers[operand[0]], registers[operand[1]],
                               registers[operand[2]], registers[operand[3]]);
        return;
    }
    for (size_t l = 0; l < lanes->count; l++) {
        if (instruction->kind == LOAD)
            load(block, instruction, lanes->thread[l]);
        else if (instruction->kind == STORE)
            store(block, instruction, lanes->thread[l]);
        else if (instruction->kind == UNPACK)
            unpack(registers, operand, lanes->thread[l]);
        else
            raise_atomically(registers, instruction, lanes->thread[l]);
    }
}

static const Lanes *guarded(const Block *block, const Instruction *instruction, const Lanes *lanes,
                            Lanes *chosen)
{
    if (instruction->guard == REGISTER_NONE)
        return lanes;
    const uint64_t *predicate = block->kernel->registers[instruction->guard];
    size_t count = 0;
    for (size_t l = 0; l < lanes->count; l++) {
        chosen->thread[count] = lanes->thread[l];
        count += (predicate[lanes->thread[l]] != 0) != instruction->unless;
    }
    chosen->count = count;
    return chosen;
}

static void park(Block *block, const Lanes *lanes, uint32_t next, State state)
{
    for (size_t l = 0; l < lanes->count; l++) {
        block->next[lanes->thread[l]] = next;
        block->state[lanes->thread[l]] = state;
    }
}

/* Until they part, stop, or come to the instruction `limit`, where other threads are. */
static void run_lanes(Block *block, const Lanes *lanes, uint32_t next, uint32_t limit)
{
    while (next < limit) {
        if (next == block->kernel->length)
            trap("a thread runs off the end of its code");
        const Instruction *instruction = &block->kernel->code[next++];
        Lanes some;
        const Lanes *chosen = guarded(block, instruction, lanes, &some);
        Kind kind = instruction->kind;
        if (kind != BRANCH && kind != BARRIER && kind != RETURN) {
            perform(block, instruction, chosen);
        } else if (kind == BRANCH && chosen->count == lanes->count) {
            next = instruction->target;
        } else if (chosen->count) {
            park(block, lanes, next, RUNNING);
            if (kind == BRANCH)
                park(block, chosen, instruction->target, RUNNING);
            else
                park(block, chosen, next, kind == BARRIER ? AT_BARRIER : RETURNED);
            return;
        }
    }
    park(block, lanes, next, RUNNING);
}

/* Returns false if no thread can run. */
static bool run_hindmost(Block *block)
{
    uint32_t first = UINT32_MAX, second = UINT32_MAX;
    Lanes lanes = {0};
    for (unsigned t = 0; t < THREADS; t++) {
        uint32_t next = block->next[t];
        if (block->state[t] != RUNNING)
            continue;
        if (next < first) {
            second = first;
            first = next;
            lanes.count = 0;
        }
        if (next == first)
            lanes.thread[lanes.count++] = t;
        else if (next < second)
            second = next;
    }
    if (lanes.count)
        run_lanes(block, &lanes, first, second);
    return lanes.count;
}

static void run_block(Block *block)
{
    memory_begin_block();
    memset(block->next, 0, sizeof block->next);
    do {
        for (unsigned t = 0; t < THREADS; t++)
            block->state[t] = RUNNING;
        while (run_hindmost(block))
            continue;
        for (unsigned t = 1; t < THREADS; t++)
            if (block->state[t] != block->state[0] ||
                (block->state[t] == AT_BARRIER && block->next[t] != block->next[0]))
                trap("divergent barrier, between threads 0 and %u", t);
        memory_pass_barrier();
    } while (block->state[0] == AT_BARRIER);
}

static void fill(Register each, uint64_t value)
{
    for (unsigned t = 0; t < THREADS; t++)
        each[t] = value;
}

static void make_registers(Kernel *kernel)
{
    kernel->registers = resized(NULL, kernel->register_count, sizeof(Register));
    for (size_t r = 0; r < kernel->register_count; r++)
        fill(kernel->registers[r], kernel->first_values[r]);
    for (unsigned t = 0; t < THREADS; t++)
        kernel->registers[REGISTER_THREAD][t] = t;
}

void kernel_launch(Kernel *kernel, uint32_t blocks_x, uint32_t blocks_y, void **arguments)
{
    Block block = {.kernel = kernel};
    for (size_t p = 0; p < kernel->parameter_count; p++) {
        if (!arguments[p])
            trap("argument %zu is missing", p);
        const Parameter *parameter = &kernel->parameters[p];
        memcpy(block.parameters + parameter->offset, arguments[p], parameter->bytes);
    }
    if (!kernel->registers)
        make_registers(kernel);
    memory_begin_launch(kernel->shared_bytes);
    for (uint32_t y = 0; y < blocks_y; y++) {
        for (uint32_t x = 0; x < blocks_x; x++) {
            fill(kernel->registers[REGISTER_BLOCK_X], x);
            fill(kernel->registers[REGISTER_BLOCK_Y], y);
            run_block(&block);
        }
    }
}
