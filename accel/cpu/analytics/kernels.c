#include "accel/cpu/analytics/kernels.h"

#include <math.h>

#include "accel/simd/simd.h"

enum {
    PARTS = TILE_POINTS / LANES,
    CENTRES_AT_ONCE = SIMD_BYTES == 32 ? 3 : LANES / 2, /* so that their sums fit in registers */
    LEAST_COLUMNS_FOR_PRODUCTS = 32,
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

/* For each point of a tile. */
typedef struct {
    Vec least[PARTS], second[PARTS];
    Bits which[PARTS];
} Ranking;

/* Squared distances, or with `by_products` inner products, which are half the work. Meanwhile it
 * fetches from `ahead`, `stride` bytes further for each column. */
SPECIALISED void measure(bool by_products, const double *tile, size_t columns,
                         const double *const *centres, const char *ahead, size_t stride,
                         Vec sums[CENTRES_AT_ONCE][PARTS])
{
    for (size_t column = 0; column < columns; column++) {
        const Vec *points = (const Vec *)(tile + column * TILE_POINTS);
        __builtin_prefetch(ahead + column * stride, 0, 2);
        UNROLLED
        for (int c = 0; c < CENTRES_AT_ONCE; c++) {
            UNROLLED
            for (int part = 0; part < PARTS; part++) {
                Vec difference = points[part] - centres[c][column];
                if (by_products)
                    sums[c][part] += points[part] * centres[c][column];
                else
                    sums[c][part] += difference * difference;
            }
        }
    }
}

SPECIALISED void rank_centre(Ranking *ranking, int part, size_t centre, Vec distance)
{
    Bits nearer = distance < ranking->least[part];
    ranking->which[part] = (nearer & (real_bits)centre) | (~nearer & ranking->which[part]);
    ranking->second[part] = vec_min(ranking->second[part], vec_max(distance, ranking->least[part]));
    ranking->least[part] = vec_min(distance, ranking->least[part]);
}

/* With `by_products`, the distances lack the points' own norms. */
SPECIALISED Ranking rank_centres(bool by_products, const double *tile, const CentreList *list)
{
    Ranking ranking = {0};
    for (int part = 0; part < PARTS; part++)
        ranking.least[part] = ranking.second[part] = vec_all(INFINITY);

    /* The next tile is fetched evenly over all of the passes. */
    size_t count = list->count, columns = list->columns;
    size_t stride = sizeof(double) * TILE_POINTS / ((count - 1) / CENTRES_AT_ONCE + 1);
    const char *ahead = (const char *)(tile + TILE_POINTS * columns);
    for (size_t first = 0; first < count; first += CENTRES_AT_ONCE, ahead += stride * columns) {
        const double *some[CENTRES_AT_ONCE]; /* the last may repeat */
        for (size_t c = 0; c < CENTRES_AT_ONCE; c++)
            some[c] = list->values + (first + c < count ? first + c : count - 1) * columns;
        Vec sums[CENTRES_AT_ONCE][PARTS] = {0};
        measure(by_products, tile, columns, some, ahead, stride, sums);
        UNROLLED
        for (size_t s = 0; s < CENTRES_AT_ONCE * PARTS; s++) {
            size_t centre = first + s / PARTS;
            Vec sum = sums[s / PARTS][s % PARTS];
            if (centre >= count)
                break;
            if (by_products)
                sum = list->norms[centre] - 2 * sum;
            rank_centre(&ranking, s % PARTS, centre, sum);
        }
    }
    return ranking;
}

/* Adds the points' norms, and says whether rounding has left every winner and distance sound. */
static bool complete_products(Ranking *ranking, const double *point_norms, const CentreList *list)
{
    const double least_distance = 1e-2, least_lead = 1e-11; /* as shares of the norms */
    bool sound = true;
    for (int p = 0; p < TILE_POINTS; p++) {
        double least = ranking->least[p / LANES][p % LANES];
        double lead = ranking->second[p / LANES][p % LANES] - least;
        double norms = point_norms[p] + list->norms[ranking->which[p / LANES][p % LANES]];
        ranking->least[p / LANES][p % LANES] = least += point_norms[p];
        sound &= least >= least_distance * norms && lead > least_lead * norms;
    }
    return sound;
}

static void nearest(const double *tile, const double *point_norms, const CentreList *list,
                    uint32_t *centre, double *distance)
{
    Ranking ranking;
    bool wide = list->columns >= LEAST_COLUMNS_FOR_PRODUCTS;
    if (wide)
        ranking = rank_centres(true, tile, list);
    if (!wide || !complete_products(&ranking, point_norms, list))
        ranking = rank_centres(false, tile, list);
    UNROLLED
    for (int p = 0; p < TILE_POINTS; p++) {
        centre[p] = ranking.which[p / LANES][p % LANES];
        distance[p] = ranking.least[p / LANES][p % LANES];
    }
}

const AnalyticsKernels VARIANT = {moments, products, nearest};
