/* An open GPU, and its launches. */
#pragma once

#include "accel/gpu/heap.h"
#include "accel/gpu/kernels/abi.h"
#include "accel/gpu/mail.h"
#include "accel/sizes.h"

#include <pthread.h>

#define GPU_ABILITIES (ABILITY_DOT_KERNELS | ABILITY_ANALYTICS)

typedef struct Smo Smo;
typedef struct Request Request;

struct AccelDevice {
    pthread_mutex_t lock; /* guards the device and all on it: see plugin.c */
    Budget budget;
    Heap heap;
    Mail mail;
    Buffer scratch; /* kernel values that are used once: SET double at least */
    AccelUsage usage;
    bool timed;

    Smo *smos;    /* a list of the problems on which SMO has begun */
    bool planned; /* they all have their place in the budget's values: see plan.h */

    /* See batch.h. */
    size_t members;
    Request *waiting; /* a list */
    pthread_cond_t served;
};

size_t device_probe(AccelInfo *found, size_t capacity);
AccelDevice *device_open(const char *unit, const AccelOptions *options, AccelInfo *info,
                         AccelError *error);
void device_close(AccelDevice *device);

MUST_CHECK bool device_launch(AccelDevice *device, AccelPrecision precision, const Launch *launch,
                              AccelError *error);

/* The table for one launch. It starts as {0}. */
typedef struct {
    Pile table;
    uint32_t count;
    uint32_t groups; /* the most that a job needs */
} Jobs;

void jobs_add(Jobs *jobs, const void *job, size_t size, size_t groups);
void jobs_clear(Jobs *jobs);
/* Launches a kernel that takes JobArgs, the mail, the heap and, unless they are {0}, the values. An
 * empty table needs no launch. The table is cleared in any case. */
MUST_CHECK bool jobs_launch(Jobs *jobs, AccelDevice *device, AccelPrecision precision,
                            KernelId kernel, Buffer values, AccelError *error);
