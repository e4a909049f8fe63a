/* Each of the simulator's checks must fire on a kernel that deserves it. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <cuda.h>
#include <stdio.h>
#include <string.h>

enum {
    THREADS = 256
};

/* The body has each thread's own word of a buffer at %mine, and of shared memory at %ours. The
 * buffer has a word for each thread, and the last was never written. */
#define PTX                                                                                        \
    ".visible .entry k(.param .u64 buffer) { .shared .align 4 .b8 words[1024];"                    \
    "ld.param.u64 %%all, [buffer]; mul.wide.u32 %%at, %%tid.x, 4; add.s64 %%mine, %%all, %%at;"    \
    "add.s32 %%ours, words, %%at; setp.eq.s32 %%first, %%tid.x, 0; %s ret; }"

#define WRITE_OURS "st.shared.u32 [%ours], %tid.x;"
#define READ_THEIRS "ld.shared.u32 %r, [words+12];"

static const struct {
    unsigned blocks;
    const char *body;
    const char *complaint;
} FAULTS[] = {
    {1, "popc.b32 %r, %tid.x;", "unknown instruction popc.b32"},
    {1, "mov.u32 %r, %ntid.x;", "unknown operand %ntid.x"},
    {1, "st.global.u32 [%mine+4], 0;", "stray access"},
    {1, "st.global.u32 [%mine+-4], 0;", "stray access"},
    {1, "st.shared.u32 [%ours+4], 0;", "stray access"},
    {1, "ld.global.u64 %r, [%all+4];", "misaligned"},
    {1, "ld.global.u32 %r, [%mine];", "uninitialised read at 1020"},
    {1, READ_THEIRS, "uninitialised"},
    {1, WRITE_OURS READ_THEIRS, "race at 12 in shared"},
    {1, WRITE_OURS "bar.sync 0;" READ_THEIRS WRITE_OURS, "race at 12 in shared"},
    {1, WRITE_OURS "bar.sync 0; atom.shared.max.u32 %r, [words+12], 1;" READ_THEIRS, "race"},
    {1, "st.global.u32 [%all], 0;", "race at 0 in global"},
    {2, "st.global.u32 [%mine], 0;", "race at 0 in global"},
    {2,
     "ld.global.u32 %r, [%all]; bar.sync 0; and.pred %p, %first, %ctaid.x;"
     "@%p st.global.u32 [%all], 0;",
     "race at 0 in global"},
    {1, "st.global.u32 [%mine], 0; ld.global.nc.u32 %r, [%mine];", "stale read"},
    {1, "@%first ret; bar.sync 0;", "divergent barrier"},
    {1, "@%first bra $else; bar.sync 0; ret; $else: bar.sync 0;", "divergent barrier"},
    {0, "", "a grid of 0"},
};

/* Returns the complaint, or NULL and the buffer's first word. */
static const char *run(unsigned blocks, const char *body, uint32_t *first)
{
    char text[1024];
    snprintf(text, sizeof text, PTX, body);
    CUcontext context;
    CUdeviceptr buffer;
    CUmodule module;
    CUfunction kernel;
    cuDevicePrimaryCtxRetain(&context, 0);
    cuCtxSetCurrent(context);
    assert_int_equal(cuMemAlloc(&buffer, THREADS * sizeof *first), CUDA_SUCCESS);
    cuMemsetD8(buffer, 0, (THREADS - 1) * sizeof *first);
    CUresult result = cuModuleLoadData(&module, text);
    if (result == CUDA_SUCCESS) {
        assert_int_equal(cuModuleGetFunction(&kernel, module, "k"), CUDA_SUCCESS);
        result =
            cuLaunchKernel(kernel, blocks, 1, 1, THREADS, 1, 1, 0, NULL, (void *[]){&buffer}, NULL);
        cuModuleUnload(module);
    }
    cuMemcpyDtoH(first, buffer, sizeof *first);
    cuMemFree(buffer);
    cuDevicePrimaryCtxRelease(0);
    const char *complaint = NULL;
    if (result != CUDA_SUCCESS)
        cuGetErrorString(result, &complaint);
    return complaint;
}

static void every_fault_is_named(void **state)
{
    (void)state;
    for (size_t f = 0; f < sizeof FAULTS / sizeof *FAULTS; f++) {
        const char *complaint = run(FAULTS[f].blocks, FAULTS[f].body, &(uint32_t){0});
        if (!complaint || !strstr(complaint, FAULTS[f].complaint))
            fail_msg("%s gave %s", FAULTS[f].body, complaint ? complaint : "no complaint");
    }
}

static void barriers_order_a_sound_kernel(void **state)
{
    (void)state;
    uint32_t highest;
    assert_null(run(1,
                    WRITE_OURS "bar.sync 0; atom.shared.max.u32 %r, [words+12], %tid.x;"
                               "bar.sync 0;" READ_THEIRS "@%first st.global.u32 [%all], %r;",
                    &highest));
    assert_int_equal(highest, THREADS - 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_fault_is_named),
                                       cmocka_unit_test(barriers_order_a_sound_kernel)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
