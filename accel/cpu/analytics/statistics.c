/* Moments and products, and the table of entries. */
#include "accel/cpu/analytics/analytics.h"
#include "accel/cpu/analytics/kernels.h"
#include "accel/cpu/cpu.h"

enum {
    RUN = 4096,           /* values that are summed in one go */
    PRODUCT_HEIGHT = 512, /* four columns of it fill a third of the first cache */
};

const AnalyticsKernels *analytics_kernels(const AccelDevice *device)
{
    static const AnalyticsKernels *const BY_ISA[ISA_COUNT] = {
        [ISA_PORTABLE] = &analytics_portable_f64,
#ifdef __x86_64__
        [ISA_AVX2] = &analytics_avx2_f64,
        [ISA_AVX512] = &analytics_avx512_f64,
#endif
    };
    return BY_ISA[device->isa];
}

static bool summarise(AccelDevice *device, const AccelLists *lists, AccelMoments *moments,
                      AccelError *error)
{
    (void)error;
    const AnalyticsKernels *kernels = analytics_kernels(device);
#pragma omp parallel for schedule(guided) num_threads(device->threads)
    for (size_t l = 0; l < lists->count; l++) {
        uint64_t end = lists->start[l + 1];
        AccelMoments all = {0};
        for (uint64_t e = lists->start[l]; e < end; e += RUN)
            all = moments_merge(all, kernels->moments(lists->value + e, smaller(RUN, end - e)));
        moments[l] = all;
    }
    return true;
}

/* The block whose corner is sums[top][side], over some of the panel's rows. */
static void add_block(const AnalyticsKernels *kernels, const double *rows, size_t count,
                      size_t width, size_t height, size_t top, size_t side, double *sums)
{
    const double *left[PRODUCT_BLOCK], *right[PRODUCT_BLOCK];
    for (size_t b = 0; b < PRODUCT_BLOCK; b++) {
        left[b] = rows + smaller(top + b, width - 1) * height;
        right[b] = rows + smaller(side + b, width - 1) * height;
    }
    double block[PRODUCT_BLOCK][PRODUCT_BLOCK];
    kernels->products(left, right, count, block);
    for (size_t i = 0; i < smaller(PRODUCT_BLOCK, width - top); i++)
        for (size_t j = 0; j < smaller(PRODUCT_BLOCK, width - side); j++)
            sums[(top + i) * width + side + j] += block[i][j];
}

static bool add_products(AccelDevice *device, const double *panel, size_t width, size_t height,
                         double *sums, AccelError *error)
{
    enum {
        BAND = 8 * PRODUCT_BLOCK /* rows of sums that share each fetch of another column */
    };
    (void)error;
    const AnalyticsKernels *kernels = analytics_kernels(device);
#pragma omp parallel for schedule(dynamic) num_threads(device->threads) if (width > BAND)
    for (size_t band = 0; band < width; band += BAND)
        for (size_t r = 0; r < height; r += PRODUCT_HEIGHT)
            for (size_t side = band; side < width; side += PRODUCT_BLOCK)
                for (size_t top = band; top < band + BAND && top <= side; top += PRODUCT_BLOCK)
                    add_block(kernels, panel + r, smaller(PRODUCT_HEIGHT, height - r), width,
                              height, top, side, sums);
    return true;
}

const AccelAnalytics CPU_ANALYTICS = {
    .summarise = summarise,
    .sort = cpu_sort,
    .add_products = add_products,
    .load_points = cpu_load_points,
    .unload_points = cpu_unload_points,
    .nearest = cpu_nearest,
};
