/* The blocking loops over tiles. A batch of panels stays in the second cache and a tile in the
 * first, and no kernel row is ever stored. One thread does all of a tile's sums, in a fixed order,
 * so the answer does not depend on the number of threads. */
#include <stdalign.h>
#include <string.h>

#include "accel/cpu/cpu.h"
#include "accel/cpu/shares.h"

enum {
    BATCH_BYTES = 1 << 20,
    LEAST_BATCH = 4 * CHUNK,
    MOST_BATCH = 64 * CHUNK,
};

/* Some vectors against the list's rows up to `end`. With `coef` it adds to the rows' sums, and with
 * `weights` to the vectors'. With neither, it fills `out`. */
typedef struct {
    RowList *list;
    size_t end;
    const uint32_t *vectors;
    size_t count;
    const double *coef;
    const char *weights;
    LaneSums *vector_sums;
    char *const *out;
    bool looks_up;
} Sweep;

static void store_chunk(const Sweep *sweep, size_t first_vector, size_t count, size_t first_row,
                        const char *measures)
{
    const AccelData *data = sweep->list->data;
    const Curve *curve = &data->shape.curve;
    char *const *out = sweep->out + first_vector;
    size_t offset = first_row * data->kernels->value_bytes;
    size_t left = sweep->end * data->kernels->value_bytes - offset;
    bool seeded = data->rare > 0;
    if (first_row + line_words(data) <= sweep->end) {
        data->kernels->store(curve, measures, count, out, offset, seeded);
        return;
    }
    char whole_line[LINE_BYTES] = {0};
    for (size_t v = 0; v < count; v++) {
        if (seeded)
            memcpy(whole_line, out[v] + offset, left);
        data->kernels->store(curve, measures + v * LINE_BYTES, 1, &(char *){whole_line}, 0, seeded);
        memcpy(out[v] + offset, whole_line, left);
        memset(whole_line, 0, sizeof whole_line);
    }
}

static void sweep_tile(const Sweep *sweep, size_t t, size_t first_vector, size_t count)
{
    const RowList *list = sweep->list;
    const AccelData *data = list->data;
    const TileShape *shape = &data->shape;
    char *tile = (char *)list->tiles.bytes + t * shape->tile_bytes;
    size_t first_row = t * line_words(data);
    if (t >= list->packed)
        data->pack_tile(data, (uint32_t *)list->rows.bytes + first_row,
                        smaller(line_words(data), list->count - first_row), tile);

    const char *panels = list->panels.bytes;
    if (sweep->looks_up) {
        data->kernels->add_looked_up(shape, tile, panels, sweep->coef + first_vector, count,
                                     (double *)list->sums.bytes + first_row);
        return;
    }
    TileMeasurer *measure =
        data->winograd.measure ? data->winograd.measure : data->kernels->measure;
    alignas(64) char measures[CHUNK * LINE_BYTES];
    for (size_t v = 0; v < count; v += CHUNK) {
        size_t lines = smaller(CHUNK, count - v);
        size_t panel_count = divide_up(lines, shape->panel_vectors);
        measure(shape, tile, panels, panel_count, measures);
        panels += panel_count * shape->panel_bytes;
        if (sweep->coef)
            data->kernels->add_measures(&shape->curve, measures, sweep->coef + first_vector + v,
                                        lines, (double *)list->sums.bytes + first_row);
        else if (sweep->weights)
            data->kernels->weigh_lines(&shape->curve, measures, sweep->weights + t * LINE_BYTES,
                                       lines, sweep->vector_sums + first_vector + v);
        else
            store_chunk(sweep, first_vector + v, lines, first_row, measures);
    }
}

static void sweep_batch(const Sweep *sweep, size_t first, size_t count)
{
    RowList *list = sweep->list;
    const AccelData *data = list->data;
    size_t width = data->shape.panel_vectors, tiles = divide_up(sweep->end, line_words(data));
    double cycles = (double)count * (double)sweep->end * data->value_cost;
    Shares shares = {.items = tiles};
#pragma omp parallel num_threads(threads_for(data, cycles))
    {
#pragma omp for schedule(static)
        for (size_t v = 0; v < count; v += width)
            data->pack_panel(data, sweep->vectors + first + v, smaller(width, count - v),
                             (char *)list->panels.bytes + v / width * data->shape.panel_bytes);
        for (size_t finished = 0, t; shares_take(&shares, &finished, &t);)
            sweep_tile(sweep, t, first, count);
    }
    list->packed = larger(list->packed, tiles);
}

static bool run_sweep(const Sweep *sweep, AccelError *error)
{
    RowList *list = sweep->list;
    const AccelData *data = list->data;
    const TileShape *shape = &data->shape;
    size_t batch = BATCH_BYTES / shape->panel_bytes * shape->panel_vectors / CHUNK * CHUNK;
    batch = clamp(batch, LEAST_BATCH, MOST_BATCH);

    Budget *budget = &data->device->budget;
    size_t panels = divide_up(smaller(batch, sweep->count), shape->panel_vectors);
    if (!buffer_reserve(&list->tiles, budget, list_lines(list), shape->tile_bytes, error) ||
        !buffer_reserve(&list->panels, budget, panels, shape->panel_bytes, error))
        return false;
    for (size_t first = 0; first < sweep->count; first += batch)
        sweep_batch(sweep, first, smaller(batch, sweep->count - first));
    return true;
}

bool tiles_rows(RowList *list, const uint32_t *vectors, size_t count, char *const *out,
                AccelError *error)
{
    return run_sweep(&(Sweep){list, list->count, vectors, count, .out = out}, error);
}

bool tiles_rows_before(RowList *list, size_t end, const uint32_t *vectors, size_t count,
                       char *const *out, AccelError *error)
{
    return end == 0 || run_sweep(&(Sweep){list, end, vectors, count, .out = out}, error);
}

bool tiles_apply(RowList *list, const uint32_t *vectors, const double *coef, size_t count,
                 AccelError *error)
{
    return run_sweep(&(Sweep){list, list->count, vectors, count, .coef = coef}, error);
}

bool tiles_look_up(RowList *list, const uint32_t *vectors, const double *coef, size_t count,
                   AccelError *error)
{
    return run_sweep(&(Sweep){list, list->count, vectors, count, coef, .looks_up = true}, error);
}

bool tiles_weigh(RowList *list, const uint32_t *vectors, size_t count, const void *weights,
                 LaneSums *sums, AccelError *error)
{
    return run_sweep(
        &(Sweep){list, list->count, vectors, count, .weights = weights, .vector_sums = sums},
        error);
}
