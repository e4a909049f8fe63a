/* The driver API, over kernels that nvcc compiled ahead of time. */
#include "accel/gpu/driver.h"
#include "accel/gpu/kernels/abi.h"
#include "accel/host_memory.h"

#include <cuda.h>
#include <string.h>

const char DRIVER_NAME[] = "cuda";

extern const unsigned char kernels_float[], kernels_double[];

/* The compute capabilities for which the images have machine code, oldest first: 75 is 7.5. They
 * also have PTX, which a driver can compile for any later one. */
static const int ARCHITECTURES[] = {CUDA_ARCHITECTURES};

struct Driver {
    CUdevice device;
    CUcontext context;
    CUmodule modules[2];
    CUfunction kernels[2][KERNEL_COUNT];
};

static bool succeeded(CUresult result, const char *call, AccelError *error)
{
    if (result == CUDA_SUCCESS)
        return true;
    const char *reason = NULL;
    if (cuGetErrorString(result, &reason) != CUDA_SUCCESS)
        reason = "unknown error";
    return accel_fail(error, result == CUDA_ERROR_OUT_OF_MEMORY ? ACCEL_TOO_LARGE : ACCEL_FAILED,
                      "%s: %s (CUDA error %d)", call, reason, result);
}

#define CUDA(function, ...) succeeded(function(__VA_ARGS__), #function, error)

/* A context is current in one thread at a time, and callers may come from any. */
static bool enter(Driver *driver, AccelError *error)
{
    return CUDA(cuCtxSetCurrent, driver->context);
}

bool driver_count(unsigned *count, AccelError *error)
{
    int version, devices;
    if (!CUDA(cuInit, 0) || !CUDA(cuDriverGetVersion, &version) ||
        !CUDA(cuDeviceGetCount, &devices))
        return false;
    if (version / 1000 < CUDA_VERSION / 1000)
        return accel_fail(error, ACCEL_UNAVAILABLE,
                          "the driver supports CUDA %d, and the plug-in was built with CUDA %d",
                          version / 1000, CUDA_VERSION / 1000);
    *count = devices;
    return true;
}

static bool has_machine_code(int capability)
{
    for (size_t a = 0; a < sizeof ARCHITECTURES / sizeof *ARCHITECTURES; a++)
        if (ARCHITECTURES[a] / 10 == capability / 10 && ARCHITECTURES[a] <= capability)
            return true;
    return false;
}

/* Machine code runs under any driver of the toolkit's major version. PTX needs its minor too. */
static bool can_run_kernels(const char *name, int capability, AccelError *error)
{
    int version;
    if (capability < ARCHITECTURES[0])
        return accel_fail(error, ACCEL_UNSUPPORTED,
                          "%s has compute capability %.1f, and the plug-in was built for %.1f and "
                          "later: use it through opencl%s",
                          name, capability / 10.0, ARCHITECTURES[0] / 10.0,
                          capability >= 70 ? ", or build with CUDA 12" : "");
    return CUDA(cuDriverGetVersion, &version) &&
           (has_machine_code(capability) || version >= CUDA_VERSION ||
            accel_fail(error, ACCEL_UNSUPPORTED,
                       "%s needs the driver to compile the kernels, which are for CUDA %d.%d, and "
                       "the driver supports %d.%d: update it",
                       name, CUDA_VERSION / 1000, CUDA_VERSION % 1000 / 10, version / 1000,
                       version % 1000 / 10));
}

bool driver_describe(unsigned unit, AccelInfo *info, AccelError *error)
{
    CUdevice device;
    size_t memory;
    int major, minor;
    if (!CUDA(cuDeviceGet, &device, unit) ||
        !CUDA(cuDeviceGetName, info->name, sizeof info->name - 1, device) ||
        !CUDA(cuDeviceTotalMem, &memory, device) ||
        !CUDA(cuDeviceGetAttribute, &major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device) ||
        !CUDA(cuDeviceGetAttribute, &minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, device))
        return false;
    info->memory_bytes = memory;
    info->simulated = strcmp(info->name, SIMULATOR_NAME) == 0;
    return can_run_kernels(info->name, 10 * major + minor, error);
}

Driver *driver_open(unsigned unit, MemoryLimits *limits, AccelError *error)
{
    Driver *driver = host_new(1, sizeof *driver, error);
    if (!driver)
        return NULL;
    size_t unused, total;
    if (!CUDA(cuDeviceGet, &driver->device, unit) ||
        !CUDA(cuDevicePrimaryCtxRetain, &driver->context, driver->device) ||
        !enter(driver, error) || !CUDA(cuMemGetInfo, &unused, &total)) {
        driver_close(driver);
        return NULL;
    }
    limits->available = limits->largest = unused / 8 * 7;
    return driver;
}

void driver_close(Driver *driver)
{
    if (driver->context && enter(driver, &(AccelError){0}))
        for (size_t p = 0; p < 2; p++)
            if (driver->modules[p])
                cuModuleUnload(driver->modules[p]);
    if (driver->context)
        cuDevicePrimaryCtxRelease(driver->device);
    free(driver);
}

bool driver_allocate(Driver *driver, size_t bytes, Memory *memory, AccelError *error)
{
    CUdeviceptr address;
    if (!enter(driver, error) || !CUDA(cuMemAlloc, &address, bytes))
        return false;
    *memory = address;
    return true;
}

void driver_free(Driver *driver, Memory memory)
{
    if (!enter(driver, &(AccelError){0}))
        return;
    cuCtxSynchronize(); /* a queued kernel may still use it; a failure shows in the next call */
    cuMemFree(memory);
}

bool driver_zero(Driver *driver, Memory memory, size_t bytes, AccelError *error)
{
    return enter(driver, error) && CUDA(cuMemsetD8, memory, 0, bytes);
}

bool driver_write(Driver *driver, Memory memory, size_t offset, const void *source, size_t bytes,
                  AccelError *error)
{
    return enter(driver, error) && CUDA(cuMemcpyHtoD, memory + offset, source, bytes);
}

bool driver_read(Driver *driver, Memory memory, size_t offset, void *destination, size_t bytes,
                 AccelError *error)
{
    return enter(driver, error) && CUDA(cuMemcpyDtoH, destination, memory + offset, bytes);
}

bool driver_copy(Driver *driver, Memory from, Memory to, size_t bytes, AccelError *error)
{
    return enter(driver, error) && CUDA(cuMemcpyDtoD, to, from, bytes);
}

bool driver_finish(Driver *driver, AccelError *error)
{
    return enter(driver, error) && succeeded(cuCtxSynchronize(), "cuCtxSynchronize", error);
}

bool driver_launch(Driver *driver, AccelPrecision precision, const Launch *launch,
                   AccelError *error)
{
    CUmodule *module = &driver->modules[precision];
    CUfunction *kernel = &driver->kernels[precision][launch->kernel];
    const void *image = precision == ACCEL_FLOAT64 ? kernels_double : kernels_float;

    void *arguments[1 + MAX_BUFFERS] = {(void *)launch->args};
    for (size_t b = 0; launch->buffers[b]; b++)
        arguments[1 + b] = (void *)&launch->buffers[b];

    return enter(driver, error) && (*module || CUDA(cuModuleLoadData, module, image)) &&
           (*kernel || CUDA(cuModuleGetFunction, kernel, *module, KERNEL_NAMES[launch->kernel])) &&
           CUDA(cuLaunchKernel, *kernel, launch->groups_x, launch->groups_y, 1, GROUP, 1, 1, 0,
                NULL, arguments, NULL);
}
