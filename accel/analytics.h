/* What a device offers for looking at data: statistics, sorting, correlation and k-means. All of it
 * is in float64, and the same call gives the same bits at any thread count. */
#pragma once

#include "accel/matrix.h"

/* Lists of numbers, end to end. List l is value[start[l]] up to value[start[l + 1]]: fewer than
 * 2^32 finite values, or none. start[0] need not be 0. */
typedef struct {
    size_t count;
    const uint64_t *start;
    const double *value;
} AccelLists;

/* All zeros for no values. */
typedef struct {
    double count;
    double min;
    double max;
    double mean;
    double squares; /* the sum of (value - mean)^2 */
} AccelMoments;

typedef struct AccelPoints AccelPoints;

struct AccelAnalytics {
    /* Writes one AccelMoments for each list. */
    bool (*summarise)(AccelDevice *device, const AccelLists *lists, AccelMoments *moments,
                      AccelError *error);

    /* Writes the lists in ascending order, from sorted[0] on, and in `order` each value's place in
     * its own list. Equal values keep their order; no value is -0. */
    bool (*sort)(AccelDevice *device, const AccelLists *lists, double *sorted, uint32_t *order,
                 AccelError *error);

    /* A panel is `width` columns, one after another, of `height` values: a multiple of 8.
     * sums[i * width + j] += column i . column j, for j >= i. What lies below is undefined. */
    bool (*add_products)(AccelDevice *device, const double *panel, size_t width, size_t height,
                         double *sums, AccelError *error);

    /* As for load in accel.h. */
    AccelPoints *(*load_points)(AccelDevice *device, const AccelMatrix *x, AccelError *error);
    void (*unload_points)(AccelPoints *points);
    /* `centres` are one or more rows of x->columns values. Writes each point's nearest, the first
     * of equals, and the squared distance to it: to ten digits, and 0 only for the same point. */
    bool (*nearest)(AccelPoints *points, const double *centres, size_t count, uint32_t *centre,
                    double *distance, AccelError *error);
};

/* The moments of two lists together (Chan, Golub and LeVeque, 1979). */
static inline AccelMoments moments_merge(AccelMoments a, AccelMoments b)
{
    if (a.count == 0 || b.count == 0)
        return a.count == 0 ? b : a;
    double count = a.count + b.count, step = b.mean - a.mean, share = b.count / count;
    return (AccelMoments){count, a.min < b.min ? a.min : b.min, a.max > b.max ? a.max : b.max,
                          a.mean + step * share,
                          a.squares + b.squares + step * step * a.count * share};
}

/* The squared distance from a row to a dense centre whose squared length is `norm`. It
 * visits only the row's entries, unless they cancel nearly all of the norm. */
static inline double centre_distance(const AccelMatrix *x, size_t row, const double *centre,
                                     double norm)
{
    double near = 0, covered = 0;
    for (RowEntry entry = row_entries(x, row); next_entry(&entry);) {
        double c = centre[entry.column], difference = entry.value - c;
        near += difference * difference;
        covered += c * c;
    }
    if (near + (norm - covered) > 1e-4 * norm)
        return near + (norm - covered);
    RowEntry entry = row_entries(x, row);
    bool more = next_entry(&entry);
    for (size_t c = 0; c < x->columns; c++) {
        if (more && entry.column == c)
            more = next_entry(&entry);
        else
            near += centre[c] * centre[c];
    }
    return near;
}

/* centre_distance() to the nearest of several. */
static inline double nearest_centre(const AccelMatrix *x, size_t row, const double *centres,
                                    const double *norms, size_t count, uint32_t *which)
{
    double least = centre_distance(x, row, centres, norms[0]);
    *which = 0;
    for (size_t c = 1; c < count; c++) {
        double distance = centre_distance(x, row, centres + c * x->columns, norms[c]);
        if (distance < least) {
            least = distance;
            *which = c;
        }
    }
    return least;
}
