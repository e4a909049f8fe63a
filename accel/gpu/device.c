#include "accel/gpu/device.h"
#include "accel/host_memory.h"

#include <string.h>
#include <time.h>

static const uint64_t MAX_SCRATCH = 128 << 20;

_Static_assert((int)KERNEL_COUNT < ACCEL_MOST_KERNELS, "AccelUsage has a row for each kernel");

const char *const KERNEL_NAMES[KERNEL_COUNT] = {
#define KERNEL(id, name) [id] = (name),
#include "accel/gpu/kernels/names.def"
};

static bool describe(unsigned unit, AccelInfo *info, AccelError *error)
{
    *info = (AccelInfo){.threads = 1, .float64 = true, .abilities = GPU_ABILITIES};
    snprintf(info->id, sizeof info->id, "%s:%u", DRIVER_NAME, unit);
    if (!driver_describe(unit, info, error))
        return false;
    if (info->simulated)
        snprintf(info->id, sizeof info->id, "%s:sim", DRIVER_NAME);
    return true;
}

size_t device_probe(AccelInfo *found, size_t capacity)
{
    AccelError unusable;
    unsigned units;
    if (!driver_count(&units, &unusable))
        return 0;
    size_t count = 0;
    for (unsigned unit = 0; unit < units && count < capacity; unit++)
        count += describe(unit, &found[count], &unusable);
    return count;
}

/* The simulator stands in for the whole driver, so it is the only device. */
static bool find_simulator(AccelError *error)
{
    unsigned units;
    AccelInfo info = {0};
    bool usable = driver_count(&units, error) && units && describe(0, &info, error);
    if (info.simulated)
        return usable;
    return accel_fail(error, ACCEL_UNAVAILABLE,
                      "%s:sim is not available: it is a part of the tests, and is never installed",
                      DRIVER_NAME);
}

static bool find_unit(const char *text, unsigned *unit, AccelError *error)
{
    if (strcmp(text, "sim") == 0)
        return find_simulator(error);
    AccelError cause;
    unsigned units;
    if (!driver_count(&units, &cause))
        return accel_fail(error, ACCEL_UNAVAILABLE, "the %s back end is not available: %s",
                          DRIVER_NAME, cause.message);
    unsigned long number = strtoul(text, NULL, 10);
    if (text[strspn(text, "0123456789")] || number >= units)
        return accel_fail(error, ACCEL_UNAVAILABLE,
                          "%s:%s is not available: this host has %u %s device%s, numbered from 0",
                          DRIVER_NAME, text, units, DRIVER_NAME, units == 1 ? "" : "s");
    *unit = number;
    return true;
}

static bool start(AccelDevice *device, unsigned unit, uint64_t ceiling, AccelError *error)
{
    MemoryLimits limits;
    Driver *driver = driver_open(unit, &limits, error);
    if (!driver)
        return false;
    uint64_t total = ceiling ? smaller(ceiling, limits.available) : limits.available;
    Budget *budget = &device->budget;
    *budget = (Budget){driver, total, total, .largest = limits.largest};
    uint64_t scratch = larger(budget_share(budget, MAX_SCRATCH, 8), SET * sizeof(double));
    return buffer_new(budget, &device->scratch, scratch, error);
}

AccelDevice *device_open(const char *unit, const AccelOptions *options, AccelInfo *info,
                         AccelError *error)
{
    unsigned number = 0;
    if (!find_unit(unit, &number, error) || !describe(number, info, error))
        return NULL;
    AccelDevice *device = host_new(1, sizeof *device, error);
    if (!device)
        return NULL;
    *device = (AccelDevice){PTHREAD_MUTEX_INITIALIZER, .heap.budget = &device->budget,
                            .mail.budget = &device->budget, .timed = options->time_kernels,
                            .served = PTHREAD_COND_INITIALIZER};
    for (KernelId k = 0; k < KERNEL_COUNT; k++)
        device->usage.kernels[k].name = KERNEL_NAMES[k];
    if (!start(device, number, options->memory_bytes, error)) {
        device_close(device);
        return NULL;
    }
    info->memory_bytes = device->budget.total;
    return device;
}

void device_close(AccelDevice *device)
{
    mail_clear(&device->mail);
    buffer_free(&device->budget, &device->scratch);
    budget_clear(&device->budget);
    if (device->budget.driver)
        driver_close(device->budget.driver);
    free(device);
}

static double now_s(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

bool device_launch(AccelDevice *device, AccelPrecision precision, const Launch *launch,
                   AccelError *error)
{
    Driver *driver = device->budget.driver;
    device->usage.launches++;
    device->usage.kernels[launch->kernel].launches++;
    if (!device->timed)
        return driver_launch(driver, precision, launch, error);
    if (!driver_finish(driver, error))
        return false;
    double began = now_s();
    bool done = driver_launch(driver, precision, launch, error) && driver_finish(driver, error);
    device->usage.kernels[launch->kernel].seconds += now_s() - began;
    return done;
}

void jobs_add(Jobs *jobs, const void *job, size_t size, size_t groups)
{
    pile_add(&jobs->table, job, size);
    jobs->count++;
    jobs->groups = larger(jobs->groups, groups);
}

void jobs_clear(Jobs *jobs)
{
    pile_clear(&jobs->table);
    *jobs = (Jobs){0};
}

bool jobs_launch(Jobs *jobs, AccelDevice *device, AccelPrecision precision, KernelId kernel,
                 Buffer values, AccelError *error)
{
    JobArgs args = {mail_post_pile(&device->mail, &jobs->table)};
    bool launched =
        !jobs->count ||
        (mail_send(&device->mail, error) &&
         device_launch(device, precision,
                       &(Launch){kernel, jobs->groups, jobs->count, &args, sizeof args,
                                 .buffers = {device->mail.buffer.memory, device->heap.buffer.memory,
                                             values.memory}},
                       error));
    jobs_clear(jobs);
    return launched;
}
