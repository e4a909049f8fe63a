/* OpenCL 1.2, over kernels that the device's own compiler builds from source. */
#include "accel/gpu/driver.h"
#include "accel/gpu/kernels/abi.h"
#include "accel/host_memory.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <CL/cl_ext.h>

const char DRIVER_NAME[] = "opencl";

extern const unsigned char kernels_source[];

enum {
    MAX_PLATFORMS = 16,
    MAX_DEVICES = 64,
};

struct Driver {
    cl_device_id device;
    cl_context context;
    cl_command_queue queue;
    cl_program programs[2];
    cl_kernel kernels[2][KERNEL_COUNT];
};

static bool succeeded(cl_int status, const char *call, AccelError *error)
{
    /* Many drivers allocate a buffer at its first use, so any call can run out of memory. */
    if (status == CL_MEM_OBJECT_ALLOCATION_FAILURE || status == CL_OUT_OF_HOST_MEMORY)
        return accel_fail(error, ACCEL_TOO_LARGE, "%s: out of memory", call);
    return status == CL_SUCCESS ||
           accel_fail(error, ACCEL_FAILED, "%s: OpenCL error %d", call, status);
}

#define OPENCL(function, ...) succeeded(function(__VA_ARGS__), #function, error)
#define QUERY(device, what, answer)                                                                \
    OPENCL(clGetDeviceInfo, device, what, sizeof(answer), &(answer), NULL)

/* Appends a platform's devices of some types. One that fails has none, and hides no other's. */
static unsigned add_devices(cl_platform_id platform, cl_device_type types, cl_device_id *devices,
                            unsigned count)
{
    cl_uint room = MAX_DEVICES - count, found;
    if (!room || clGetDeviceIDs(platform, types, room, devices + count, &found) != CL_SUCCESS)
        return count;
    return count + (found < room ? found : room);
}

/* GPUs come first, so that opencl:0 is one wherever there is one. */
static bool list_devices(cl_device_id devices[MAX_DEVICES], unsigned *count, AccelError *error)
{
    cl_platform_id platforms[MAX_PLATFORMS];
    cl_uint found = 0;
    cl_int status = clGetPlatformIDs(MAX_PLATFORMS, platforms, &found);
    if (status == CL_PLATFORM_NOT_FOUND_KHR)
        return accel_fail(error, ACCEL_UNAVAILABLE, "no OpenCL driver is installed");
    if (!succeeded(status, "clGetPlatformIDs", error))
        return false;

    *count = 0;
    for (cl_uint p = 0; p < found && p < MAX_PLATFORMS; p++)
        *count = add_devices(platforms[p], CL_DEVICE_TYPE_GPU, devices, *count);
    for (cl_uint p = 0; p < found && p < MAX_PLATFORMS; p++)
        *count = add_devices(platforms[p], CL_DEVICE_TYPE_CPU, devices, *count);
    return true;
}

static cl_device_id find_device(unsigned unit, AccelError *error)
{
    cl_device_id devices[MAX_DEVICES];
    unsigned count = 0;
    if (!list_devices(devices, &count, error))
        return NULL;
    if (unit < count)
        return devices[unit];
    accel_fail(error, ACCEL_UNAVAILABLE, "the device has gone");
    return NULL;
}

bool driver_count(unsigned *count, AccelError *error)
{
    cl_device_id devices[MAX_DEVICES];
    return list_devices(devices, count, error);
}

bool driver_describe(unsigned unit, AccelInfo *info, AccelError *error)
{
    cl_device_id device = find_device(unit, error);
    char name[1024];
    cl_device_type type;
    cl_uint double_width;
    size_t group;
    if (!device || !QUERY(device, CL_DEVICE_NAME, name) || !QUERY(device, CL_DEVICE_TYPE, type) ||
        !QUERY(device, CL_DEVICE_GLOBAL_MEM_SIZE, info->memory_bytes) ||
        !QUERY(device, CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE, double_width) ||
        !QUERY(device, CL_DEVICE_MAX_WORK_GROUP_SIZE, group))
        return false;
    snprintf(info->name, sizeof info->name, "%.*s", (int)sizeof info->name - 1, name);
    info->last_resort = type & CL_DEVICE_TYPE_CPU;
    if (!double_width)
        return accel_fail(error, ACCEL_UNSUPPORTED,
                          "%s has no float64, which the gradient needs at any precision",
                          info->name);
    if (group < GROUP)
        return accel_fail(error, ACCEL_UNSUPPORTED,
                          "%s runs work-groups of %zu threads, and the kernels need %d", info->name,
                          group, GROUP);
    return true;
}

static bool start(Driver *driver, MemoryLimits *limits, AccelError *error)
{
    cl_platform_id platform;
    cl_ulong total;
    cl_bool shared_with_host;
    if (!QUERY(driver->device, CL_DEVICE_HOST_UNIFIED_MEMORY, shared_with_host) ||
        !QUERY(driver->device, CL_DEVICE_PLATFORM, platform) ||
        !QUERY(driver->device, CL_DEVICE_GLOBAL_MEM_SIZE, total) ||
        !QUERY(driver->device, CL_DEVICE_MAX_MEM_ALLOC_SIZE, limits->largest))
        return false;
    /* OpenCL cannot say how much is free. */
    limits->available = shared_with_host ? total / 4 : total / 4 * 3;

    cl_int status;
    cl_context_properties properties[] = {CL_CONTEXT_PLATFORM, (cl_context_properties)platform, 0};
    driver->context = clCreateContext(properties, 1, &driver->device, NULL, NULL, &status);
    if (!succeeded(status, "clCreateContext", error))
        return false;
    driver->queue = clCreateCommandQueue(driver->context, driver->device, 0, &status);
    return succeeded(status, "clCreateCommandQueue", error);
}

Driver *driver_open(unsigned unit, MemoryLimits *limits, AccelError *error)
{
    Driver *driver = host_new(1, sizeof *driver, error);
    if (!driver)
        return NULL;
    driver->device = find_device(unit, error);
    if (!driver->device || !start(driver, limits, error)) {
        driver_close(driver);
        return NULL;
    }
    return driver;
}

void driver_close(Driver *driver)
{
    if (driver->queue) {
        clFinish(driver->queue);
        clReleaseCommandQueue(driver->queue);
    }
    for (size_t p = 0; p < 2; p++) {
        for (size_t k = 0; k < KERNEL_COUNT; k++)
            if (driver->kernels[p][k])
                clReleaseKernel(driver->kernels[p][k]);
        if (driver->programs[p])
            clReleaseProgram(driver->programs[p]);
    }
    if (driver->context)
        clReleaseContext(driver->context);
    free(driver);
}

bool driver_allocate(Driver *driver, size_t bytes, Memory *memory, AccelError *error)
{
    cl_int status;
    *memory = (Memory)clCreateBuffer(driver->context, CL_MEM_READ_WRITE, bytes, NULL, &status);
    return succeeded(status, "clCreateBuffer", error);
}

void driver_free(Driver *driver, Memory memory)
{
    clFinish(driver->queue); /* or the memory would stay in use after the budget regained it */
    clReleaseMemObject((cl_mem)memory);
}

bool driver_zero(Driver *driver, Memory memory, size_t bytes, AccelError *error)
{
    static const cl_uchar ZERO = 0;
    return OPENCL(clEnqueueFillBuffer, driver->queue, (cl_mem)memory, &ZERO, sizeof ZERO, 0, bytes,
                  0, NULL, NULL);
}

bool driver_write(Driver *driver, Memory memory, size_t offset, const void *source, size_t bytes,
                  AccelError *error)
{
    return OPENCL(clEnqueueWriteBuffer, driver->queue, (cl_mem)memory, CL_TRUE, offset, bytes,
                  source, 0, NULL, NULL);
}

bool driver_read(Driver *driver, Memory memory, size_t offset, void *destination, size_t bytes,
                 AccelError *error)
{
    return OPENCL(clEnqueueReadBuffer, driver->queue, (cl_mem)memory, CL_TRUE, offset, bytes,
                  destination, 0, NULL, NULL);
}

bool driver_copy(Driver *driver, Memory from, Memory to, size_t bytes, AccelError *error)
{
    return OPENCL(clEnqueueCopyBuffer, driver->queue, (cl_mem)from, (cl_mem)to, 0, 0, bytes, 0,
                  NULL, NULL);
}

bool driver_finish(Driver *driver, AccelError *error)
{
    return OPENCL(clFinish, driver->queue);
}

static void quote_build_log(const Driver *driver, cl_program program, AccelError *error)
{
    size_t size = 0;
    clGetProgramBuildInfo(program, driver->device, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    char *log = size ? malloc(size) : NULL;
    if (log && clGetProgramBuildInfo(program, driver->device, CL_PROGRAM_BUILD_LOG, size, log,
                                     NULL) == CL_SUCCESS)
        accel_fail(error, ACCEL_FAILED, "the OpenCL driver cannot build the kernels: %s", log);
    free(log);
}

static bool build(Driver *driver, AccelPrecision precision, AccelError *error)
{
    const char *source = (const char *)kernels_source;
    const char *options = precision == ACCEL_FLOAT64 ? "-w -D REAL=double" : "-w -D REAL=float";
    cl_int status;
    cl_program program = clCreateProgramWithSource(driver->context, 1, &source, NULL, &status);
    if (!succeeded(status, "clCreateProgramWithSource", error))
        return false;
    if (!OPENCL(clBuildProgram, program, 1, &driver->device, options, NULL, NULL)) {
        quote_build_log(driver, program, error);
        clReleaseProgram(program);
        return false;
    }
    driver->programs[precision] = program;
    return true;
}

/* A kernel that needs many registers may be allowed smaller groups than the device is. */
static bool fits_a_group(const Driver *driver, cl_kernel kernel, KernelId id, AccelError *error)
{
    size_t group;
    return OPENCL(clGetKernelWorkGroupInfo, kernel, driver->device, CL_KERNEL_WORK_GROUP_SIZE,
                  sizeof group, &group, NULL) &&
           (group >= GROUP ||
            accel_fail(error, ACCEL_UNSUPPORTED,
                       "the OpenCL driver runs the kernel %s in work-groups of %zu threads, and it "
                       "needs %d",
                       KERNEL_NAMES[id], group, GROUP));
}

static cl_kernel find_kernel(Driver *driver, AccelPrecision precision, KernelId id,
                             AccelError *error)
{
    cl_kernel *kernel = &driver->kernels[precision][id];
    if (*kernel)
        return *kernel;
    if (!driver->programs[precision] && !build(driver, precision, error))
        return NULL;
    cl_int status;
    cl_kernel created = clCreateKernel(driver->programs[precision], KERNEL_NAMES[id], &status);
    if (!succeeded(status, "clCreateKernel", error))
        return NULL;
    if (fits_a_group(driver, created, id, error))
        *kernel = created;
    else
        clReleaseKernel(created);
    return *kernel;
}

bool driver_launch(Driver *driver, AccelPrecision precision, const Launch *launch,
                   AccelError *error)
{
    cl_kernel kernel = find_kernel(driver, precision, launch->kernel, error);
    if (!kernel || !OPENCL(clSetKernelArg, kernel, 0, launch->args_size, launch->args))
        return false;
    for (cl_uint b = 0; launch->buffers[b]; b++) {
        cl_mem buffer = (cl_mem)launch->buffers[b];
        if (!OPENCL(clSetKernelArg, kernel, 1 + b, sizeof buffer, &buffer))
            return false;
    }
    size_t grid[] = {(size_t)launch->groups_x * GROUP, launch->groups_y}, group[] = {GROUP, 1};
    return OPENCL(clEnqueueNDRangeKernel, driver->queue, kernel, 2, NULL, grid, group, 0, NULL,
                  NULL);
}
