/* The device cuda:sim: as much of libcuda.so.1 as the plug-in calls, over an interpreter of the PTX
 * in the plug-in's own images. Everything runs at once, on the calling thread. A trap becomes the
 * call's error, and cuGetErrorString() explains it.
 *
 * CUDA_SIM_CAPABILITY (90 for 9.0) and CUDA_SIM_VERSION (13000 for 13.0) change what it claims. */
#include "accel/gpu/driver.h"
#include "tests/cuda_sim/memory.h"
#include "tests/cuda_sim/trap.h"

#include <cuda.h>
#include <stdlib.h>
#include <string.h>

static const uint32_t FATBIN_MAGIC = 0xba55ed50;

struct CUctx_st {
    unsigned references;
    size_t modules;
};

static struct CUctx_st primary;
static _Thread_local CUcontext current;

/* Begins a call that needs a context, and may trap. */
#define ENTER(code_of_a_trap)                                                                      \
    if (!current || !primary.references)                                                           \
        return CUDA_ERROR_INVALID_CONTEXT;                                                         \
    if (setjmp(trap_exit))                                                                         \
    return (code_of_a_trap)

static int setting(const char *name, int usual)
{
    const char *text = getenv(name);
    return text ? (int)strtol(text, NULL, 10) : usual;
}

CUresult cuGetErrorString(CUresult error, const char **pStr)
{
    switch (error) {
    case CUDA_ERROR_INVALID_CONTEXT:
        *pStr = "no context is current";
        break;
    case CUDA_ERROR_OUT_OF_MEMORY:
        *pStr = "out of memory";
        break;
    default:
        *pStr = trap_message;
    }
    return CUDA_SUCCESS;
}

CUresult cuInit(unsigned Flags)
{
    return Flags ? CUDA_ERROR_INVALID_VALUE : CUDA_SUCCESS;
}

CUresult cuDriverGetVersion(int *driverVersion)
{
    *driverVersion = setting("CUDA_SIM_VERSION", CUDA_VERSION);
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetCount(int *count)
{
    *count = 1;
    return CUDA_SUCCESS;
}

static CUresult check_device(CUdevice device)
{
    return device ? CUDA_ERROR_INVALID_DEVICE : CUDA_SUCCESS;
}

CUresult cuDeviceGet(CUdevice *device, int ordinal)
{
    *device = ordinal;
    return check_device(*device);
}

CUresult cuDeviceGetName(char *name, int len, CUdevice dev)
{
    snprintf(name, len, "%s", SIMULATOR_NAME);
    return check_device(dev);
}

CUresult cuDeviceTotalMem(size_t *bytes, CUdevice dev)
{
    *bytes = (size_t)MEMORY_MIB << 20;
    return check_device(dev);
}

CUresult cuDeviceGetAttribute(int *pi, CUdevice_attribute attrib, CUdevice dev)
{
    int capability = setting("CUDA_SIM_CAPABILITY", 90);
    if (attrib == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)
        *pi = capability / 10;
    else if (attrib == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)
        *pi = capability % 10;
    else
        return CUDA_ERROR_NOT_SUPPORTED;
    return check_device(dev);
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *pctx, CUdevice dev)
{
    primary.references++;
    *pctx = &primary;
    return check_device(dev);
}

/* Nobody looks at this call's result, so a leak ends the process. */
CUresult cuDevicePrimaryCtxRelease(CUdevice dev)
{
    if (!--primary.references && (memory_in_use() || primary.modules)) {
        fprintf(stderr, "cuda:sim: %zu bytes and %zu modules have leaked\n", memory_in_use(),
                primary.modules);
        abort();
    }
    return check_device(dev);
}

CUresult cuCtxSetCurrent(CUcontext ctx)
{
    current = ctx;
    return CUDA_SUCCESS;
}

CUresult cuCtxSynchronize(void)
{
    ENTER(CUDA_ERROR_UNKNOWN);
    return CUDA_SUCCESS;
}

CUresult cuMemGetInfo(size_t *free, size_t *total)
{
    ENTER(CUDA_ERROR_UNKNOWN);
    *total = (size_t)MEMORY_MIB << 20;
    *free = *total - memory_in_use();
    return CUDA_SUCCESS;
}

CUresult cuMemAlloc(CUdeviceptr *dptr, size_t bytesize)
{
    ENTER(CUDA_ERROR_INVALID_VALUE);
    if (!bytesize)
        trap("a buffer of no bytes");
    *dptr = memory_allocate(bytesize);
    return *dptr ? CUDA_SUCCESS : CUDA_ERROR_OUT_OF_MEMORY;
}

CUresult cuMemFree(CUdeviceptr dptr)
{
    ENTER(CUDA_ERROR_INVALID_VALUE);
    memory_free(dptr);
    return CUDA_SUCCESS;
}

CUresult cuMemsetD8(CUdeviceptr dstDevice, unsigned char uc, size_t N)
{
    ENTER(CUDA_ERROR_INVALID_VALUE);
    memset(memory_to_write(dstDevice, N), uc, N);
    return CUDA_SUCCESS;
}

CUresult cuMemcpyHtoD(CUdeviceptr dstDevice, const void *srcHost, size_t ByteCount)
{
    ENTER(CUDA_ERROR_INVALID_VALUE);
    memcpy(memory_to_write(dstDevice, ByteCount), srcHost, ByteCount);
    return CUDA_SUCCESS;
}

CUresult cuMemcpyDtoH(void *dstHost, CUdeviceptr srcDevice, size_t ByteCount)
{
    ENTER(CUDA_ERROR_INVALID_VALUE);
    memcpy(dstHost, memory_to_read(srcDevice, ByteCount), ByteCount);
    return CUDA_SUCCESS;
}

CUresult cuMemcpyDtoD(CUdeviceptr dstDevice, CUdeviceptr srcDevice, size_t ByteCount)
{
    ENTER(CUDA_ERROR_INVALID_VALUE);
    memory_copy(dstDevice, srcDevice, ByteCount);
    return CUDA_SUCCESS;
}

/* An image is PTX, or a fatbin that holds it as plain text. */
static const char *find_ptx(const void *image)
{
    struct {
        uint32_t magic;
        uint16_t version, header_bytes;
        uint64_t bytes;
    } header;
    if (memcmp(image, &FATBIN_MAGIC, sizeof FATBIN_MAGIC) != 0)
        return image;
    memcpy(&header, image, sizeof header);
    const char *start = "\n.version ";
    const char *text = memmem(image, header.header_bytes + header.bytes, start, strlen(start));
    if ((uintptr_t)image % 8 || !text)
        trap("the image is misaligned, or has no PTX in plain text");
    return text;
}

static CUresult parse_image(const void *image, Kernel **kernels)
{
    ENTER(CUDA_ERROR_INVALID_PTX);
    ptx_parse(find_ptx(image), kernels);
    return CUDA_SUCCESS;
}

CUresult cuModuleLoadData(CUmodule *module, const void *image)
{
    Kernel *kernels = NULL;
    CUresult result = parse_image(image, &kernels);
    if (result != CUDA_SUCCESS) {
        kernels_free(kernels);
        return result;
    }
    *module = (CUmodule)kernels;
    primary.modules++;
    return CUDA_SUCCESS;
}

CUresult cuModuleUnload(CUmodule hmod)
{
    ENTER(CUDA_ERROR_UNKNOWN);
    kernels_free((Kernel *)hmod);
    primary.modules--;
    return CUDA_SUCCESS;
}

CUresult cuModuleGetFunction(CUfunction *hfunc, CUmodule hmod, const char *name)
{
    ENTER(CUDA_ERROR_NOT_FOUND);
    Kernel *kernel = (Kernel *)hmod;
    while (kernel && strcmp(kernel->name, name) != 0)
        kernel = kernel->next;
    if (!kernel)
        trap("there is no kernel %s", name);
    *hfunc = (CUfunction)kernel;
    return CUDA_SUCCESS;
}

static CUresult failed_in(const Kernel *kernel)
{
    size_t used = strlen(trap_message);
    snprintf(trap_message + used, sizeof trap_message - used, ", in %s", kernel->name);
    return CUDA_ERROR_LAUNCH_FAILED;
}

CUresult cuLaunchKernel(CUfunction f, unsigned gridDimX, unsigned gridDimY, unsigned gridDimZ,
                        unsigned blockDimX, unsigned blockDimY, unsigned blockDimZ,
                        unsigned sharedMemBytes, CUstream hStream, void **kernelParams,
                        void **extra)
{
    ENTER(failed_in((Kernel *)f));
    if (!gridDimX || gridDimX > INT32_MAX || !gridDimY || gridDimY > UINT16_MAX)
        trap("a grid of %u by %u", gridDimX, gridDimY);
    if (gridDimZ != 1 || blockDimX != THREADS || blockDimY != 1 || blockDimZ != 1 ||
        sharedMemBytes || hStream || extra)
        trap("a kind of launch that is not simulated");
    kernel_launch((Kernel *)f, gridDimX, gridDimY, kernelParams);
    return CUDA_SUCCESS;
}
