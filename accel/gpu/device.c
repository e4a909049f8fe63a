#include "accel/gpu/device.h"
#include "accel/host_memory.h"

#include <string.h>

static const uint64_t MIB = 1 << 20;
static const uint64_t MAX_SCRATCH = 128 << 20;

static bool describe(unsigned unit, AccelInfo *info, AccelError *error)
{
    *info = (AccelInfo){.threads = 1, .float64 = true, .abilities = GPU_ABILITIES};
    snprintf(info->id, sizeof info->id, "%s:%u", DRIVER_NAME, unit);
    return driver_describe(unit, info, error);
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

static bool find_unit(const char *text, unsigned *unit, AccelError *error)
{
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
    device->driver = driver_open(unit, &limits, error);
    if (!device->driver)
        return false;
    device->budget = ceiling ? smaller(ceiling, limits.available) : limits.available;
    device->unspent = device->budget;
    device->largest = limits.largest;

    uint64_t scratch = larger(device_share(device, MAX_SCRATCH, 8), SET * sizeof(double));
    return buffer_new(device, &device->vectors, 2 * SET * sizeof(Entry), error) &&
           buffer_new(device, &device->coef, SET * sizeof(double), error) &&
           buffer_new(device, &device->scratch, scratch, error);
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
    if (!start(device, number, options->memory_bytes, error)) {
        device_close(device);
        return NULL;
    }
    info->memory_bytes = device->budget;
    return device;
}

void device_close(AccelDevice *device)
{
    buffer_free(device, &device->vectors);
    buffer_free(device, &device->coef);
    buffer_free(device, &device->scratch);
    if (device->driver)
        driver_close(device->driver);
    free(device);
}

uint64_t device_share(const AccelDevice *device, uint64_t wanted, unsigned parts)
{
    return smaller(wanted, smaller(device->unspent / parts, device->largest));
}

bool buffer_new(AccelDevice *device, Buffer *buffer, uint64_t bytes, AccelError *error)
{
    bytes = larger(bytes, 1);
    if (bytes > device->unspent)
        return accel_fail(error, ACCEL_TOO_LARGE,
                          "the job needs %.1f MiB more of device memory, and %.1f of %.1f are left",
                          (double)bytes / MIB, (double)device->unspent / MIB,
                          (double)device->budget / MIB);
    if (bytes > device->largest)
        return accel_fail(error, ACCEL_TOO_LARGE,
                          "the job needs %.1f MiB of device memory in one piece, and the driver "
                          "allows %.1f",
                          (double)bytes / MIB, (double)device->largest / MIB);
    Memory memory;
    if (!driver_allocate(device->driver, bytes, &memory, error))
        return false;
    *buffer = (Buffer){memory, bytes};
    device->unspent -= bytes;
    return true;
}

bool buffer_new_copy(AccelDevice *device, Buffer *buffer, const void *source, size_t bytes,
                     AccelError *error)
{
    return buffer_new(device, buffer, bytes, error) &&
           buffer_write(device, *buffer, 0, source, bytes, error);
}

bool buffer_zero(AccelDevice *device, Buffer buffer, AccelError *error)
{
    return driver_zero(device->driver, buffer.memory, buffer.bytes, error);
}

bool buffer_write(AccelDevice *device, Buffer buffer, size_t offset, const void *source,
                  size_t bytes, AccelError *error)
{
    return !bytes || driver_write(device->driver, buffer.memory, offset, source, bytes, error);
}

bool buffer_read(AccelDevice *device, Buffer buffer, void *destination, size_t bytes,
                 AccelError *error)
{
    return !bytes || driver_read(device->driver, buffer.memory, destination, bytes, error);
}

void buffer_free(AccelDevice *device, Buffer *buffer)
{
    if (buffer->memory)
        driver_free(device->driver, buffer->memory);
    device->unspent += buffer->bytes;
    *buffer = (Buffer){0};
}
