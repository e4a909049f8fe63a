#include "accel/cpu/analytics/kernels.h"

#include <math.h>

#include "accel/simd/simd.h"

enum {
    PARTS = TILE_POINTS / LANES,
    CENTRES_AT_ONCE = LANES / 2, /* which makes eight sums */
};

/* Sums are taken about the first value, so a constant list has exactly that mean. */
static AccelMoments moments(const double *values, size_t count)
{
    double origin = values[0], least = origin, most = origin, sum = 0, squares = 0;
#pragma omp simd reduction(+ : sum) reduction(min : least) reduction(max : most)
    for (size_t v = 0; v < count; v++) {
        sum += values[v] - origin;
        least = values[v] < least ? values[v] : least;
        most = values[v] > most ? values[v] : most;
    }
    double offset = sum / (double)count;
#pragma omp simd reduction(+ : squares)
    for (size_t v = 0; v < count; v++)
        squares += (values[v] - origin - offset) * (values[v] - origin - offset);
    return (AccelMoments){(double)count, least, most, origin + offset, squares};
}

static void products(const double *const *left, const double *const *right, size_t height,
                     double block[PRODUCT_BLOCK][PRODUCT_BLOCK])
{
    Vec sums[PRODUCT_BLOCK][PRODUCT_BLOCK] = {0};
    for (size_t r = 0; r < height; r += LANES) {
        UNROLLED
        for (int i = 0; i < PRODUCT_BLOCK; i++) {
            UNROLLED
            for (int j = 0; j < PRODUCT_BLOCK; j++)
                sums[i][j] += *(const UnalignedVec *)(left[i] + r) * //
                              *(const UnalignedVec *)(right[j] + r);
        }
    }
    UNROLLED
    for (int b = 0; b < PRODUCT_BLOCK * PRODUCT_BLOCK; b++)
        block[b / PRODUCT_BLOCK][b % PRODUCT_BLOCK] =
            vec_sum(sums[b / PRODUCT_BLOCK][b % PRODUCT_BLOCK]);
}

/* Squares of differences: twice the work of inner products, but nothing cancels. Meanwhile it
 * fetches from `ahead`, `stride` bytes further for each column. */
SPECIALISED void measure(const double *tile, size_t columns, const double *const *centres,
                         const char *ahead, size_t stride, Vec sums[CENTRES_AT_ONCE][PARTS])
{
    for (size_t column = 0; column < columns; column++) {
        const Vec *points = (const Vec *)(tile + column * TILE_POINTS);
        __builtin_prefetch(ahead + column * stride, 0, 2);
        UNROLLED
        for (int c = 0; c < CENTRES_AT_ONCE; c++) {
            UNROLLED
            for (int part = 0; part < PARTS; part++) {
                Vec difference = points[part] - centres[c][column];
                sums[c][part] += difference * difference;
            }
        }
    }
}

static void nearest(const double *tile, size_t columns, const double *centres, size_t count,
                    uint32_t *centre, double *distance)
{
    Vec least[PARTS];
    Bits which[PARTS] = {0};
    for (int part = 0; part < PARTS; part++)
        least[part] = vec_all(INFINITY);

    /* The next tile is fetched evenly over all of the passes. */
    size_t stride = sizeof(double) * TILE_POINTS / ((count - 1) / CENTRES_AT_ONCE + 1);
    const char *ahead = (const char *)(tile + TILE_POINTS * columns);
    for (size_t first = 0; first < count; first += CENTRES_AT_ONCE, ahead += stride * columns) {
        const double *some[CENTRES_AT_ONCE]; /* the last may repeat, and then never wins */
        for (size_t c = 0; c < CENTRES_AT_ONCE; c++)
            some[c] = centres + (first + c < count ? first + c : count - 1) * columns;
        Vec sums[CENTRES_AT_ONCE][PARTS] = {0};
        measure(tile, columns, some, ahead, stride, sums);
        UNROLLED
        for (int c = 0; c < CENTRES_AT_ONCE; c++) {
            UNROLLED
            for (int part = 0; part < PARTS; part++) {
                Bits nearer = sums[c][part] < least[part];
                which[part] = (nearer & (real_bits)(first + c)) | (~nearer & which[part]);
                least[part] = vec_min(sums[c][part], least[part]);
            }
        }
    }
    UNROLLED
    for (int p = 0; p < TILE_POINTS; p++) {
        centre[p] = which[p / LANES][p % LANES];
        distance[p] = least[p / LANES][p % LANES];
    }
}

const AnalyticsKernels VARIANT = {moments, products, nearest};
