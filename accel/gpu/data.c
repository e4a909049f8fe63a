#include "accel/gpu/data.h"
#include "accel/gpu/shipment.h"

enum {
    /* A sparse multiply-add waits for a scattered read, which is taken to cost as much as this
     * many dense ones. */
    SPARSE_COST = 8,
    MAX_PANEL_VECTORS = 16 * SET,
};

static const uint64_t MAX_PANEL = 512 << 20;
static const uint64_t MAX_SHIPMENT = 64 << 20;

_Static_assert((int)FUNCTION_LINEAR == ACCEL_LINEAR && (int)FUNCTION_POLY == ACCEL_POLY &&
                   (int)FUNCTION_RBF == ACCEL_RBF && (int)FUNCTION_SIGMOID == ACCEL_SIGMOID,
               "the kernels number their functions as AccelKernelType does");

static bool data_launch(const AccelData *data, const Launch *launch, AccelError *error)
{
    return device_launch(data->device, data->precision, launch, error);
}

static bool allocate_dense(AccelData *data, const AccelMatrix *x, AccelError *error)
{
    Budget *budget = &data->device->budget;
    return buffer_new(budget, &data->value, x->rows * data->pitch * data->real_size, error) &&
           buffer_zero(budget, data->value, error);
}

static bool allocate_sparse(AccelData *data, const AccelMatrix *x, uint64_t entries,
                            AccelError *error)
{
    Budget *budget = &data->device->budget;
    if (!buffer_new(budget, &data->value, entries * data->real_size, error) ||
        !buffer_new(budget, &data->column, entries * sizeof(uint32_t), error))
        return false;

    uint64_t vector_bytes = larger(x->columns, 1) * data->real_size;
    uint64_t width = smaller(budget_share(budget, MAX_PANEL, 4) / vector_bytes, MAX_PANEL_VECTORS);
    width = width > TILE ? width / TILE * TILE : width;
    data->pitch = larger(smaller(width, larger(x->rows, SET)), 1);
    return buffer_new(budget, &data->panel, data->pitch * vector_bytes, error);
}

/* The device rounds the rows and spreads them. */
static bool ship_rows(AccelData *data, const AccelMatrix *x, const uint64_t *start, size_t first,
                      size_t end, AccelError *error)
{
    Budget *budget = &data->device->budget;
    UnpackArgs args = {data->dense ? data->pitch : 0, first, end - first};
    uint64_t column_bytes = (start[end] - start[first]) * sizeof(uint32_t);
    Shipment rows;
    Buffer column = {0}, value = {0};
    bool shipped =
        shipment_init(&rows, x, start, first, end, error) &&
        buffer_new_copy(budget, &column, rows.column, data->dense ? column_bytes : 0, error) &&
        (data->dense || buffer_write(budget, data->column, start[first] * sizeof(uint32_t),
                                     rows.column, column_bytes, error)) &&
        buffer_new_copy(budget, &value, rows.value, rows.entries * sizeof(double), error) &&
        data_launch(data,
                    &(Launch){KERNEL_UNPACK, divide_up(args.rows, GROUP), 1, &args, sizeof args,
                              .buffers = {data->start.memory, column.memory, value.memory,
                                          data->value.memory, data->norm.memory}},
                    error);
    buffer_free(budget, &column);
    buffer_free(budget, &value);
    shipment_clear(&rows);
    return shipped;
}

static bool ship_matrix(AccelData *data, const AccelMatrix *x, const uint64_t *start,
                        AccelError *error)
{
    uint64_t most =
        budget_share(&data->device->budget, MAX_SHIPMENT, 2) / (sizeof(uint32_t) + sizeof(double));
    for (size_t first = 0, end; first < x->rows; first = end) {
        end = first + 1;
        while (end < x->rows && start[end + 1] - start[first] <= most)
            end++;
        if (!ship_rows(data, x, start, first, end, error))
            return false;
    }
    return true;
}

static bool send_matrix(AccelData *data, const AccelMatrix *x, AccelError *error)
{
    Budget *budget = &data->device->budget;
    uint64_t *start = shipment_starts(x, error);
    if (!start)
        return false;
    uint64_t entries = start[x->rows];
    data->dense = data->pitch <= SPARSE_COST * entries / larger(x->rows, 1);
    bool sent =
        buffer_new_copy(budget, &data->start, start, (x->rows + 1) * sizeof *start, error) &&
        buffer_new(budget, &data->norm, x->rows * data->real_size, error) &&
        (data->dense ? allocate_dense(data, x, error) : allocate_sparse(data, x, entries, error)) &&
        ship_matrix(data, x, start, error);
    free(start);
    return sent;
}

AccelData *data_load(AccelDevice *device, const AccelMatrix *x, const AccelKernel *kernel,
                     AccelPrecision precision, AccelError *error)
{
    if (!(GPU_ABILITIES & ABILITY_KERNEL(kernel->type))) {
        accel_fail(error, ACCEL_UNSUPPORTED, "the %s back end has no %s kernel: use cpu",
                   DRIVER_NAME, kernel->type == ACCEL_PRECOMPUTED ? "precomputed" : "such");
        return NULL;
    }
    AccelData *data = host_new(1, sizeof *data, error);
    if (!data)
        return NULL;
    uint64_t pitch = divide_up(larger(x->columns, 1), DEPTH) * DEPTH;
    *data = (AccelData){
        .device = device,
        .precision = precision,
        .real_size = precision == ACCEL_FLOAT64 ? sizeof(double) : sizeof(float),
        .kernel = *kernel,
        .rows = x->rows,
        .pitch = pitch,
    };
    if (!send_matrix(data, x, error)) {
        data_unload(data);
        return NULL;
    }
    return data;
}

void data_unload(AccelData *data)
{
    Budget *budget = &data->device->budget;
    buffer_free(budget, &data->value);
    buffer_free(budget, &data->norm);
    buffer_free(budget, &data->start);
    buffer_free(budget, &data->column);
    buffer_free(budget, &data->panel);
    pile_clear(&data->patches);
    free(data);
}

void data_change_kernel(AccelData *data, const AccelKernel *kernel)
{
    data->kernel = *kernel;
}

void data_queue(AccelData *data, Patch patch)
{
    if (patch.vector_count && patch.target_count)
        pile_add(&data->patches, &patch, sizeof patch);
}

static void add_patch(Jobs *jobs, const Patch *patch)
{
    jobs_add(jobs, patch, sizeof *patch,
             divide_up(patch->vector_count, TILE) * divide_up(patch->target_count, TILE));
}

static bool launch_rows(const AccelData *data, const Jobs *jobs, uint64_t table, Buffer values,
                        AccelError *error)
{
    const AccelDevice *device = data->device;
    const AccelKernel *k = &data->kernel;
    RowsArgs args = {table, data->pitch, k->gamma, k->coef0, k->type, k->degree};
    Launch launch = {
        .kernel = data->dense ? KERNEL_DENSE_ROWS : KERNEL_SPARSE_ROWS,
        .groups_x = jobs->groups,
        .groups_y = jobs->count,
        .args = &args,
        .args_size = sizeof args,
        /* Dense data has no `column`, so its list ends there. */
        .buffers = {device->mail.buffer.memory, device->heap.buffer.memory, values.memory,
                    data->norm.memory, data->value.memory, data->column.memory, data->start.memory,
                    data->panel.memory},
    };
    return data_launch(data, &launch, error);
}

static bool compute_dense(AccelData *data, const Patch *patches, size_t count, Buffer values,
                          AccelError *error)
{
    Jobs jobs = {0};
    for (size_t p = 0; p < count; p++)
        add_patch(&jobs, &patches[p]);
    uint64_t table = mail_post_pile(&data->device->mail, &jobs.table);
    return mail_send(&data->device->mail, error) && launch_rows(data, &jobs, table, values, error);
}

/* The strips of patches whose vectors fill the panel together. */
typedef struct {
    Jobs jobs;
    uint32_t vectors;
    uint32_t most_vectors; /* of a strip */
} Strips;

static bool paint_panel(const AccelData *data, const Strips *strips, uint64_t table, bool erase,
                        AccelError *error)
{
    PanelArgs args = {table, data->pitch, erase};
    return data_launch(
        data,
        &(Launch){KERNEL_PAINT_PANEL, strips->most_vectors, strips->jobs.count, &args, sizeof args,
                  .buffers = {data->device->mail.buffer.memory, data->value.memory,
                              data->column.memory, data->start.memory, data->panel.memory}},
        error);
}

/* Cuts strips off the patches, and returns how many patches it has used up. */
static size_t fill_panel(const AccelData *data, Patch *patches, size_t count, Strips *strips)
{
    size_t used = 0;
    while (used < count && strips->vectors < data->pitch) {
        Patch *patch = &patches[used], strip = *patch;
        strip.vector_count = smaller(patch->vector_count, data->pitch - strips->vectors);
        strip.first_slot = strips->vectors;
        add_patch(&strips->jobs, &strip);
        strips->vectors += strip.vector_count;
        strips->most_vectors = larger(strips->most_vectors, strip.vector_count);
        patch->vectors += strip.vector_count * sizeof(Entry);
        patch->vector_count -= strip.vector_count;
        used += patch->vector_count == 0;
    }
    return used;
}

static bool compute_sparse(AccelData *data, Patch *patches, size_t count, Buffer values,
                           AccelError *error)
{
    Mail *mail = &data->device->mail;
    if (!data->panel_blank && !buffer_zero(&data->device->budget, data->panel, error))
        return false;
    data->panel_blank = false;
    for (size_t done = 0; done < count;) {
        Strips strips = {0};
        done += fill_panel(data, patches + done, count - done, &strips);
        uint64_t table = mail_post_pile(mail, &strips.jobs.table);
        if (!mail_send(mail, error) || !paint_panel(data, &strips, table, false, error) ||
            !launch_rows(data, &strips.jobs, table, values, error) ||
            !paint_panel(data, &strips, table, true, error))
            return false;
    }
    data->panel_blank = true;
    return true;
}

bool data_compute(AccelData *data, Buffer values, AccelError *error)
{
    Patch *patches = (Patch *)data->patches.bytes;
    size_t count = data->patches.size / sizeof *patches;
    data->device->mail.posted.incomplete |= data->patches.incomplete;
    bool computed = !count || (data->dense ? compute_dense(data, patches, count, values, error)
                                           : compute_sparse(data, patches, count, values, error));
    pile_clear(&data->patches);
    return computed;
}
