/* The analytics' inner loops, compiled once for each instruction set. */
#pragma once

#include "accel/analytics.h"

enum {
    PRODUCT_BLOCK = 4, /* columns on each side of a block of products */
    TILE_POINTS = 16,
};

typedef struct {
    const double *values; /* centre by centre */
    const double *norms;  /* squared */
    size_t count, columns;
} CentreList;

typedef struct {
    /* Of one or more values: few enough to stay in the cache for a second pass. */
    AccelMoments (*moments)(const double *values, size_t count);
    /* block[i][j] = left[i] . right[j], over a multiple of 8 values. */
    void (*products)(const double *const *left, const double *const *right, size_t height,
                     double block[PRODUCT_BLOCK][PRODUCT_BLOCK]);
    /* A tile is TILE_POINTS values of each column in turn, aligned to 64 bytes. The next tile is
     * fetched meanwhile. Writes TILE_POINTS of each result. */
    void (*nearest)(const double *tile, const double *point_norms, const CentreList *list,
                    uint32_t *centre, double *distance);
} AnalyticsKernels;

extern const AnalyticsKernels analytics_portable_f64, analytics_avx2_f64, analytics_avx512_f64;

const AnalyticsKernels *analytics_kernels(const AccelDevice *device);
