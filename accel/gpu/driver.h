/* All that differs between CUDA and OpenCL on the host. Each plug-in links one implementation.
 *
 * Commands run in order. `driver_write` has finished with its source when it returns, and
 * `driver_read` waits for every earlier command, whose failure it may be the one to report. */
#pragma once

#include "accel/accel.h"

typedef struct Driver Driver;

/* A CUdeviceptr or a cl_mem. Never 0. */
typedef uintptr_t Memory;

typedef struct {
    uint64_t available; /* bytes that this process may take */
    uint64_t largest;   /* in one allocation */
} MemoryLimits;

typedef enum {
#define KERNEL(id, name) id,
#include "accel/gpu/kernels/names.def"
#undef KERNEL
    KERNEL_COUNT,
} KernelId;

extern const char *const KERNEL_NAMES[KERNEL_COUNT];

enum {
    MAX_BUFFERS = 8,
};

typedef struct {
    KernelId kernel;
    uint32_t groups_x; /* 1 to 2^31 - 1 */
    uint32_t groups_y; /* 1 to 65,535 */
    const void *args;
    size_t args_size;
    Memory buffers[MAX_BUFFERS + 1]; /* up to the first 0 */
} Launch;

/* What the tests' stand-in for the CUDA driver calls its device. */
#define SIMULATOR_NAME "PTX interpreter"

/* "cuda" or "opencl". */
extern const char DRIVER_NAME[];

/* How many devices there are, usable or not. */
MUST_CHECK bool driver_count(unsigned *count, AccelError *error);
/* Fills in the name, memory, simulated and last_resort, or says why the kernels cannot run there.
 */
MUST_CHECK bool driver_describe(unsigned unit, AccelInfo *info, AccelError *error);
MUST_CHECK Driver *driver_open(unsigned unit, MemoryLimits *limits, AccelError *error);
void driver_close(Driver *driver);

MUST_CHECK bool driver_allocate(Driver *driver, size_t bytes, Memory *memory, AccelError *error);
void driver_free(Driver *driver, Memory memory);

/* `bytes` is above 0 in these four. */
MUST_CHECK bool driver_zero(Driver *driver, Memory memory, size_t bytes, AccelError *error);
MUST_CHECK bool driver_write(Driver *driver, Memory memory, size_t offset, const void *source,
                             size_t bytes, AccelError *error);
MUST_CHECK bool driver_read(Driver *driver, Memory memory, size_t offset, void *destination,
                            size_t bytes, AccelError *error);
MUST_CHECK bool driver_copy(Driver *driver, Memory from, Memory to, size_t bytes,
                            AccelError *error);
/* Waits for every earlier command. */
MUST_CHECK bool driver_finish(Driver *driver, AccelError *error);

/* The first launch in each precision builds or loads its kernels. */
MUST_CHECK bool driver_launch(Driver *driver, AccelPrecision precision, const Launch *launch,
                              AccelError *error);
