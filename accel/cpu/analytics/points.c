/* Nearest centres. Dense points are copied into tiles; sparse ones are read where they lie. */
#include <string.h>

#include "accel/cpu/analytics/analytics.h"
#include "accel/cpu/analytics/kernels.h"
#include "accel/cpu/cpu.h"
#include "accel/host_memory.h"

enum {
    MOST_CELLS_PER_ENTRY = 8 /* in tiles */
};

struct AccelPoints {
    AccelDevice *device;
    AccelMatrix x;
    Buffer tiles; /* and a spare one, which is only prefetched; empty if the points are sparse */
    Buffer point_norms; /* of the tiles' points */
    Buffer norms;       /* of the centres */
};

static double *tile_at(const AccelPoints *points, size_t first_row)
{
    return (double *)points->tiles.bytes + first_row * points->x.columns;
}

static void fill_tiles(const AccelPoints *points)
{
    const AccelMatrix *x = &points->x;
#pragma omp parallel for schedule(static) num_threads(points->device->threads)
    for (size_t first = 0; first < x->rows; first += TILE_POINTS) {
        double *tile = memset(tile_at(points, first), 0, TILE_POINTS * x->columns * sizeof *tile);
        for (size_t row = first; row < smaller(first + TILE_POINTS, x->rows); row++) {
            for (RowEntry entry = row_entries(x, row); next_entry(&entry);)
                tile[(size_t)entry.column * TILE_POINTS + row - first] = entry.value;
            ((double *)points->point_norms.bytes)[row] = row_norm(x, row);
        }
    }
}

AccelPoints *cpu_load_points(AccelDevice *device, const AccelMatrix *x, AccelError *error)
{
    AccelPoints *points = host_new(1, sizeof *points, error);
    if (!points)
        return NULL;
    *points = (AccelPoints){.device = device, .x = *x};
    if (matrix_nonzeros(x) * MOST_CELLS_PER_ENTRY < x->rows * x->columns)
        return points;
    if (!buffer_reserve(&points->tiles, &device->budget, divide_up(x->rows, TILE_POINTS) + 1,
                        TILE_POINTS * x->columns * sizeof(double), error) ||
        !buffer_zeros(&points->point_norms, &device->budget, x->rows + TILE_POINTS, sizeof(double),
                      error)) {
        cpu_unload_points(points);
        return NULL;
    }
    fill_tiles(points);
    return points;
}

void cpu_unload_points(AccelPoints *points)
{
    buffer_release(&points->tiles);
    buffer_release(&points->point_norms);
    buffer_release(&points->norms);
    free(points);
}

static void nearest_in_tiles(const AccelPoints *points, const CentreList *list, uint32_t *centre,
                             double *distance)
{
    const AnalyticsKernels *kernels = analytics_kernels(points->device);
    const double *norms = points->point_norms.bytes;
    size_t rest = points->x.rows % TILE_POINTS;
    size_t whole = points->x.rows - rest;
#pragma omp parallel for schedule(guided) num_threads(points->device->threads)
    for (size_t first = 0; first < whole; first += TILE_POINTS)
        kernels->nearest(tile_at(points, first), norms + first, list, centre + first,
                         distance + first);
    if (rest == 0)
        return;
    uint32_t last_centre[TILE_POINTS];
    double last_distance[TILE_POINTS];
    kernels->nearest(tile_at(points, whole), norms + whole, list, last_centre, last_distance);
    memcpy(centre + whole, last_centre, rest * sizeof *centre);
    memcpy(distance + whole, last_distance, rest * sizeof *distance);
}

bool cpu_nearest(AccelPoints *points, const double *centres, size_t count, uint32_t *centre,
                 double *distance, AccelError *error)
{
    if (!buffer_reserve(&points->norms, &points->device->budget, count, sizeof(double), error))
        return false;
    const AccelMatrix *x = &points->x;
    double *norms = points->norms.bytes;
    for (size_t c = 0; c < count; c++)
        norms[c] = dense_norm(centres + c * x->columns, x->columns);
    if (points->tiles.bytes) {
        nearest_in_tiles(points, &(CentreList){centres, norms, count, x->columns}, centre,
                         distance);
        return true;
    }
#pragma omp parallel for schedule(dynamic, 64) num_threads(points->device->threads)
    for (size_t row = 0; row < x->rows; row++)
        distance[row] = nearest_centre(x, row, centres, norms, count, centre + row);
    return true;
}
