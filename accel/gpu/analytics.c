#include "accel/analytics.h"

#include "accel/gpu/device.h"
#include "accel/gpu/kernels/analytics_abi.h"
#include "accel/gpu/shipment.h"

enum {
    RUN_VALUES = 256,
    SORTED_TOGETHER = 1 << 20, /* items of several lists: a longer network costs more for each */
    LEAST_SLICE = 512,         /* rows of a panel */
    MOST_SLICE_SUMS = 1 << 20,
    MOST_SLICES = 4096,
};

struct AccelPoints {
    AccelDevice *device;
    NearestArgs args;
    Buffer start, column, value;
    Buffer centres, nearest, distances;
};

static bool launch(AccelDevice *device, Launch what, AccelError *error)
{
    return device_launch(device, ACCEL_FLOAT64, &what, error);
}

static uint64_t list_length(const AccelLists *lists, size_t l)
{
    return lists->start[l + 1] - lists->start[l];
}

static bool measure_runs(AccelDevice *device, const AccelLists *lists, Run *runs, size_t count,
                         AccelError *error)
{
    size_t total = lists->start[lists->count] - lists->start[0];
    MomentsArgs args = {count};
    Buffer values = {0}, measured = {0};
    bool done = buffer_new_copy(&device->budget, &values, lists->value + lists->start[0],
                                total * sizeof(double), error) &&
                buffer_new_copy(&device->budget, &measured, runs, count * sizeof *runs, error) &&
                launch(device,
                       (Launch){KERNEL_RUN_MOMENTS, divide_up(count, GROUP), 1, &args, sizeof args,
                                .buffers = {values.memory, measured.memory}},
                       error) &&
                buffer_read(&device->budget, measured, 0, runs, count * sizeof *runs, error);
    buffer_free(&device->budget, &values);
    buffer_free(&device->budget, &measured);
    return done;
}

static bool summarise(AccelDevice *device, const AccelLists *lists, AccelMoments *moments,
                      AccelError *error)
{
    size_t total = lists->start[lists->count] - lists->start[0], count = 0;
    Run *runs = host_new(lists->count + total / RUN_VALUES, sizeof *runs, error);
    if (!runs)
        return false;
    for (size_t l = 0; l < lists->count; l++)
        for (uint64_t e = lists->start[l]; e < lists->start[l + 1]; e += RUN_VALUES)
            runs[count++] = (Run){.first = e - lists->start[0],
                                  .count = smaller(RUN_VALUES, lists->start[l + 1] - e)};
    bool done = count == 0 || measure_runs(device, lists, runs, count, error);

    const Run *run = runs;
    for (size_t l = 0; done && l < lists->count; l++) {
        moments[l] = (AccelMoments){0};
        for (size_t r = 0; r < divide_up(list_length(lists, l), RUN_VALUES); r++, run++)
            moments[l] =
                moments_merge(moments[l], (AccelMoments){(double)run->count, run->min, run->max,
                                                         run->mean, run->squares});
    }
    free(runs);
    return done;
}

static bool sort_step(AccelDevice *device, KernelId kernel, SortArgs args, Buffer items,
                      AccelError *error)
{
    /* A comparator for each of the lower halves of the pieces that a step pairs up. */
    uint32_t groups = divide_up(args.items, SORT_BLOCK);
    if (kernel == KERNEL_SORT_STEP)
        groups = divide_up(args.items, 2 * args.reach) * args.reach / GROUP;
    return launch(device, (Launch){kernel, groups, 1, &args, sizeof args, {items.memory}}, error);
}

static bool run_network(AccelDevice *device, Buffer items, uint64_t count, AccelError *error)
{
    if (!sort_step(device, KERNEL_SORT_BLOCKS, (SortArgs){count, 2, SORT_BLOCK, 0}, items, error))
        return false;
    for (uint64_t span = 2 * SORT_BLOCK; span < 2 * count; span *= 2) {
        SortArgs args = {count, span, span, span / 2};
        for (; args.reach >= SORT_BLOCK; args.reach /= 2)
            if (!sort_step(device, KERNEL_SORT_STEP, args, items, error))
                return false;
        if (!sort_step(device, KERNEL_SORT_BLOCKS, args, items, error))
            return false;
    }
    return true;
}

static bool sort_together(AccelDevice *device, const AccelLists *lists, double *sorted,
                          uint32_t *order, AccelError *error)
{
    size_t count = lists->start[lists->count] - lists->start[0];
    if (count == 0)
        return true;
    SortItem *items = host_new(count, sizeof *items, error);
    if (!items)
        return false;
    for (size_t l = 0, i = 0; l < lists->count; l++)
        for (size_t place = 0; place < list_length(lists, l); place++)
            items[i++] = (SortItem){lists->value[lists->start[l] + place], l, place};

    Buffer buffer = {0};
    bool done = buffer_new_copy(&device->budget, &buffer, items, count * sizeof *items, error) &&
                run_network(device, buffer, count, error) &&
                buffer_read(&device->budget, buffer, 0, items, count * sizeof *items, error);
    for (size_t i = 0; done && i < count; i++) {
        sorted[i] = items[i].value;
        order[i] = items[i].place;
    }
    buffer_free(&device->budget, &buffer);
    free(items);
    return done;
}

static bool sort(AccelDevice *device, const AccelLists *lists, double *sorted, uint32_t *order,
                 AccelError *error)
{
    const uint64_t *start = lists->start;
    for (size_t first = 0, end = 0; first < lists->count; first = end) {
        do
            end++;
        while (end < lists->count && start[end + 1] - start[first] <= SORTED_TOGETHER);
        size_t offset = start[first] - start[0];
        if (!sort_together(device, &(AccelLists){end - first, start + first, lists->value},
                           sorted + offset, order + offset, error))
            return false;
    }
    return true;
}

static bool add_products(AccelDevice *device, const double *panel, size_t width, size_t height,
                         double *sums, AccelError *error)
{
    size_t cells = width * width, most = smaller(divide_up(MOST_SLICE_SUMS, cells), MOST_SLICES);
    ProductsArgs args = {height, larger(LEAST_SLICE, divide_up(height, most)), width,
                         divide_up(width, SQUARE)};
    size_t slices = divide_up(height, args.slice_height), bytes = slices * cells * sizeof *sums;
    double *parts = host_new(bytes, 1, error);
    Buffer columns = {0}, products = {0};
    bool done =
        parts &&
        buffer_new_copy(&device->budget, &columns, panel, width * height * sizeof *panel, error) &&
        buffer_new(&device->budget, &products, bytes, error) &&
        launch(device,
               (Launch){KERNEL_PANEL_PRODUCTS, args.squares * args.squares, slices, &args,
                        sizeof args, .buffers = {columns.memory, products.memory}},
               error) &&
        buffer_read(&device->budget, products, 0, parts, bytes, error);
    for (size_t slice = 0; done && slice < slices; slice++)
        for (size_t cell = 0; cell < cells; cell++)
            sums[cell] += parts[slice * cells + cell];
    buffer_free(&device->budget, &columns);
    buffer_free(&device->budget, &products);
    free(parts);
    return done;
}

static void unload_points(AccelPoints *points)
{
    Buffer *buffers[] = {&points->start,   &points->column,  &points->value,
                         &points->centres, &points->nearest, &points->distances};
    for (size_t b = 0; b < sizeof buffers / sizeof *buffers; b++)
        buffer_free(&points->device->budget, buffers[b]);
    free(points);
}

static bool send_points(AccelPoints *points, const AccelMatrix *x, AccelError *error)
{
    AccelDevice *device = points->device;
    uint64_t *start = shipment_starts(x, error);
    Shipment rows = {0};
    bool sent = start && shipment_init(&rows, x, start, 0, x->rows, error) &&
                buffer_new_copy(&device->budget, &points->start, start,
                                (x->rows + 1) * sizeof *start, error) &&
                buffer_new_copy(&device->budget, &points->column, rows.column,
                                rows.entries * sizeof(uint32_t), error) &&
                buffer_new_copy(&device->budget, &points->value, rows.value,
                                rows.entries * sizeof(double), error);
    shipment_clear(&rows);
    free(start);
    return sent;
}

static AccelPoints *load_points(AccelDevice *device, const AccelMatrix *x, AccelError *error)
{
    AccelPoints *points = host_new(1, sizeof *points, error);
    if (!points)
        return NULL;
    *points = (AccelPoints){device, .args = {.rows = x->rows, .columns = x->columns}};
    if (send_points(points, x, error) &&
        buffer_new(&device->budget, &points->nearest, x->rows * sizeof(uint32_t), error) &&
        buffer_new(&device->budget, &points->distances, x->rows * sizeof(double), error))
        return points;
    unload_points(points);
    return NULL;
}

static bool send_centres(AccelPoints *points, const double *centres, size_t count,
                         AccelError *error)
{
    AccelDevice *device = points->device;
    size_t columns = points->args.columns;
    size_t centre_bytes = count * columns * sizeof *centres, norm_bytes = count * sizeof(double);
    if (points->centres.bytes < centre_bytes + norm_bytes) {
        buffer_free(&device->budget, &points->centres);
        if (!buffer_new(&device->budget, &points->centres, centre_bytes + norm_bytes, error))
            return false;
    }
    double *norms = host_new(count, sizeof *norms, error);
    for (size_t c = 0; norms && c < count; c++)
        norms[c] = dense_norm(centres + c * columns, columns);
    bool sent =
        norms && buffer_write(&device->budget, points->centres, 0, centres, centre_bytes, error) &&
        buffer_write(&device->budget, points->centres, centre_bytes, norms, norm_bytes, error);
    free(norms);
    points->args.centres = count;
    return sent;
}

static bool nearest(AccelPoints *points, const double *centres, size_t count, uint32_t *centre,
                    double *distance, AccelError *error)
{
    AccelDevice *device = points->device;
    size_t rows = points->args.rows;
    return send_centres(points, centres, count, error) &&
           launch(device,
                  (Launch){KERNEL_NEAREST_CENTRES, divide_up(rows, GROUP), 1, &points->args,
                           sizeof points->args,
                           .buffers = {points->start.memory, points->column.memory,
                                       points->value.memory, points->centres.memory,
                                       points->nearest.memory, points->distances.memory}},
                  error) &&
           buffer_read(&device->budget, points->nearest, 0, centre, rows * sizeof *centre, error) &&
           buffer_read(&device->budget, points->distances, 0, distance, rows * sizeof *distance,
                       error);
}

const AccelAnalytics GPU_ANALYTICS = {
    .summarise = summarise,
    .sort = sort,
    .add_products = add_products,
    .load_points = load_points,
    .unload_points = unload_points,
    .nearest = nearest,
};
