/* Makes XRT 2.13 number memory groups as 2.15 and later do. There, each kernel that is opened gets
 * a hardware context, whose slot stands above the bank's 16 bits. That happens above the driver
 * library, so this one goes in LD_PRELOAD. One thread at a time may use it. */
#include <dlfcn.h>
#include <xrt/xrt_kernel.h>

enum {
    BANK_BITS = 16,
    SLOTS = 256,
};

/* Slot 0 stays empty, so that a host which drops the slot is caught. */
static xrtKernelHandle kernels[SLOTS];

#define IN_XRT(function)                                                                           \
    ((__typeof__(function) *)dlsym(dlopen("libxrt_coreutil.so.2", RTLD_NOW), #function))

static unsigned slot_of(xrtKernelHandle kernel)
{
    for (unsigned slot = 1; slot < SLOTS; slot++)
        if (kernels[slot] == kernel)
            return slot;
    return 0;
}

xrtKernelHandle xrtPLKernelOpenExclusive(xrtDeviceHandle deviceHandle, const xuid_t xclbinId,
                                         const char *name)
{
    unsigned slot = slot_of(NULL);
    if (!slot)
        return NULL;
    kernels[slot] = IN_XRT(xrtPLKernelOpenExclusive)(deviceHandle, xclbinId, name);
    return kernels[slot];
}

int xrtKernelClose(xrtKernelHandle kernelHandle)
{
    kernels[slot_of(kernelHandle)] = NULL;
    return IN_XRT(xrtKernelClose)(kernelHandle);
}

int xrtKernelArgGroupId(xrtKernelHandle kernelHandle, int argno)
{
    int bank = IN_XRT(xrtKernelArgGroupId)(kernelHandle, argno);
    return bank < 0 ? bank : bank | (int)slot_of(kernelHandle) << BANK_BITS;
}

xrtBufferHandle xrtBOAlloc(xrtDeviceHandle dhdl, size_t size, xrtBufferFlags flags,
                           xrtMemoryGroup grp)
{
    unsigned slot = grp >> BANK_BITS, bank = grp & ((1U << BANK_BITS) - 1);
    return slot < SLOTS && kernels[slot] ? IN_XRT(xrtBOAlloc)(dhdl, size, flags, bank) : NULL;
}
