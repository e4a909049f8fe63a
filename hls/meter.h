/* How the kernels tell the simulated card what they do. Synthesis sees none of it.
 *
 * Between two METER_DRAINs, the memory bank and the stages of a dataflow work at the same time,
 * so the busiest of them sets the pace. */
#pragma once

#ifdef SIMULATED_CARD

#include <stdint.h>

enum {
    METER_STAGES = 3
};

typedef struct {
    uint64_t bytes;
    uint64_t busy[METER_STAGES];
    uint64_t cycles; /* up to the last drain */
} Meter;

extern _Thread_local Meter meter;
void meter_drain(unsigned depth);

/* For arrays that a thread's stack may be too small for. */
#define LARGE_ARRAY static _Thread_local

#define METER_BYTES(count) (meter.bytes += (count))
#define METER_TRIP(stage, interval) (meter.busy[stage] += (interval))
#define METER_DRAIN(depth) meter_drain(depth)

#else

#define LARGE_ARRAY

#define METER_BYTES(count)
#define METER_TRIP(stage, interval)
#define METER_DRAIN(depth)

#endif

/* Assumed cycles from a pipeline's first input to its first output. */
enum {
    DEPTH_ON_CHIP = 16,
    DEPTH_MEMORY = 100,
    DEPTH_DATAFLOW = 400,
};
