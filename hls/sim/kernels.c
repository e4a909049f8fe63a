#include "hls/sim/kernels.h"

#include "hls/meter.h"
#include "hls/rtl/twin.h"

static SimResults reals_in(unsigned buffer, size_t value_bytes)
{
    return (SimResults){buffer, value_bytes, .middle_byte = value_bytes - 2};
}

static SimResults row_results(const uint32_t *scalars, size_t value_bytes)
{
    return scalars[ROWS_FUSED] ? reals_in(ROWS_SUMS, sizeof(double))
                               : reals_in(ROWS_VALUES, value_bytes);
}

static SimResults run_rows32(const SimUnit *unit)
{
    void *const *b = unit->memory;
    const uint32_t *s = unit->scalars;
    svm_rows32_v1(b[0], b[1], b[2], b[3], b[4], s[0], s[1], s[2], s[3], s[4], s[5]);
    return row_results(s, sizeof(float));
}

static SimResults run_rows64(const SimUnit *unit)
{
    void *const *b = unit->memory;
    const uint32_t *s = unit->scalars;
    svm_rows64_v1(b[0], b[1], b[2], b[3], b[4], s[0], s[1], s[2], s[3], s[4], s[5]);
    return row_results(s, sizeof(double));
}

static SimResults run_gilbert(const SimUnit *unit)
{
    void *const *b = unit->memory;
    const uint32_t *s = unit->scalars;
#pragma omp critical /* its on-chip memories are static */
    svm_gilbert_v1(b[0], b[1], b[2], b[3], s[0], s[1], s[2], s[3], s[4]);
    return (SimResults){ARRAY_STATE, sizeof(int64_t), .middle_byte = 3};
}

static SimResults run_householder(const SimUnit *unit)
{
    void *const *b = unit->memory;
    const uint32_t *s = unit->scalars;
#pragma omp critical /* its on-chip memories are static */
    svm_householder_v1(b[0], b[1], s[0], s[1]);
    return reals_in(QR_BLOCK, sizeof(double));
}

static SimResults run_ascent(const SimUnit *unit)
{
    void *const *b = unit->memory;
    const uint32_t *s = unit->scalars;
    svm_ascent_v1(b[0], b[1], b[2], b[3], s[0], s[1]);
    return reals_in(ASCENT_SUMS, sizeof(double));
}

static SimResults run_rows16(const SimUnit *unit)
{
    bool ran = rows16_simulate(unit), summed = unit->scalars[ROWS16_MODE] & ROWS16_SUMMED;
    size_t words = rows16_result_words(unit->scalars, ROWS16_DEFAULT_SIZE.vectors);
    meter.cycles = ((const Rows16Report *)unit->memory[ROWS16_RESULTS])[words].cycles;
    return (SimResults){ROWS16_RESULTS, summed ? sizeof(int64_t) : sizeof(int32_t),
                        .middle_byte = summed ? 5 : 3, .failed = !ran,
                        .spare_bytes = unit->buffers[ROWS16_RESULTS]->size - words * WORD_BYTES};
}

SimKernel *const SIM_KERNELS[KERNEL_KINDS] = {
    [KERNEL_ROWS32] = run_rows32,   [KERNEL_ROWS64] = run_rows64,
    [KERNEL_GILBERT] = run_gilbert, [KERNEL_HOUSEHOLDER] = run_householder,
    [KERNEL_ASCENT] = run_ascent,   [KERNEL_ROWS16] = run_rows16,
};
