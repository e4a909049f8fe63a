/* The device's memory, which remembers who last read and wrote each word. An access traps if it is
 * out of bounds or misaligned, reads what was never written, or races with another.
 *
 * Time passes in epochs: one begins with each block and at each barrier. Two accesses by different
 * threads race if one writes and they are in the same epoch, or in different blocks of a launch.
 * So a race is found whichever thread happens to come first. */
#pragma once

#include "tests/cuda_sim/ptx.h"

enum {
    MEMORY_MIB = 8192
};

/* 0 if there is no room. */
uint64_t memory_allocate(size_t bytes);
void memory_free(uint64_t address);
size_t memory_in_use(void);

/* For the host's copies. */
const void *memory_to_read(uint64_t address, size_t bytes);
void *memory_to_write(uint64_t address, size_t bytes);
/* What was never written stays so. */
void memory_copy(uint64_t to, uint64_t from, size_t bytes);

void memory_begin_launch(size_t shared_bytes);
void memory_begin_block(void);
void memory_pass_barrier(void);

/* For a thread of the running block. `kind` is LOAD, STORE or ATOMIC_MAX. */
void *memory_access(Space space, uint64_t address, size_t bytes, Kind kind, unsigned thread);
