#include "accel/gpu/data.h"
#include "accel/gpu/shipment.h"

enum {
    /* A sparse multiply-add waits for a scattered read, which is taken to cost as much as this
     * many dense ones. */
    SPARSE_COST = 8,
};

static const uint64_t MAX_PANEL = 512 << 20;
static const uint64_t MAX_SHIPMENT = 64 << 20;

_Static_assert((int)FUNCTION_LINEAR == ACCEL_LINEAR && (int)FUNCTION_POLY == ACCEL_POLY &&
                   (int)FUNCTION_RBF == ACCEL_RBF && (int)FUNCTION_SIGMOID == ACCEL_SIGMOID,
               "the kernels number their functions as AccelKernelType does");

bool data_launch(const AccelData *data, const Launch *launch, AccelError *error)
{
    return driver_launch(data->device->driver, data->precision, launch, error);
}

static bool allocate_dense(AccelData *data, const AccelMatrix *x, AccelError *error)
{
    return buffer_new(data->device, &data->value, x->rows * data->pitch * data->real_size, error) &&
           buffer_zero(data->device, data->value, error);
}

static bool allocate_sparse(AccelData *data, const AccelMatrix *x, uint64_t entries,
                            AccelError *error)
{
    AccelDevice *device = data->device;
    if (!buffer_new(device, &data->value, entries * data->real_size, error) ||
        !buffer_new(device, &data->column, entries * sizeof(uint32_t), error))
        return false;

    uint64_t vector_bytes = larger(x->columns, 1) * data->real_size;
    uint64_t width = smaller(device_share(device, MAX_PANEL, 4) / vector_bytes, SET);
    width = width > TILE ? width / TILE * TILE : width;
    data->pitch = larger(smaller(width, x->rows), 1);
    return buffer_new(device, &data->panel, data->pitch * vector_bytes, error);
}

/* The device rounds the rows and spreads them. */
static bool ship_rows(AccelData *data, const AccelMatrix *x, const uint64_t *start, size_t first,
                      size_t end, AccelError *error)
{
    AccelDevice *device = data->device;
    UnpackArgs args = {data->dense ? data->pitch : 0, first, end - first};
    uint64_t column_bytes = (start[end] - start[first]) * sizeof(uint32_t);
    Shipment rows;
    Buffer column = {0}, value = {0};
    bool shipped =
        shipment_init(&rows, x, start, first, end, error) &&
        buffer_new_copy(device, &column, rows.column, data->dense ? column_bytes : 0, error) &&
        (data->dense || buffer_write(device, data->column, start[first] * sizeof(uint32_t),
                                     rows.column, column_bytes, error)) &&
        buffer_new_copy(device, &value, rows.value, rows.entries * sizeof(double), error) &&
        data_launch(data,
                    &(Launch){KERNEL_UNPACK, divide_up(args.rows, GROUP), 1, &args, sizeof args,
                              .buffers = {data->start.memory, column.memory, value.memory,
                                          data->value.memory, data->norm.memory}},
                    error);
    buffer_free(device, &column);
    buffer_free(device, &value);
    shipment_clear(&rows);
    return shipped;
}

static bool ship_matrix(AccelData *data, const AccelMatrix *x, const uint64_t *start,
                        AccelError *error)
{
    uint64_t most =
        device_share(data->device, MAX_SHIPMENT, 2) / (sizeof(uint32_t) + sizeof(double));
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
    uint64_t *start = shipment_starts(x, error);
    if (!start)
        return false;
    uint64_t entries = start[x->rows];
    data->dense = data->pitch <= SPARSE_COST * entries / larger(x->rows, 1);
    bool sent =
        buffer_new_copy(data->device, &data->start, start, (x->rows + 1) * sizeof *start, error) &&
        buffer_new(data->device, &data->norm, x->rows * data->real_size, error) &&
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
    buffer_free(data->device, &data->value);
    buffer_free(data->device, &data->norm);
    buffer_free(data->device, &data->start);
    buffer_free(data->device, &data->column);
    buffer_free(data->device, &data->panel);
    free(data);
}

static bool launch_rows(const AccelData *data, Patch patch, Buffer vectors, Buffer targets,
                        Buffer out, AccelError *error)
{
    const AccelKernel *k = &data->kernel;
    RowsArgs args = {patch, data->pitch, k->gamma, k->coef0, k->type, k->degree};
    Launch launch = {
        .kernel = data->dense ? KERNEL_DENSE_ROWS : KERNEL_SPARSE_ROWS,
        .groups_x = divide_up(patch.targets, TILE),
        .groups_y = divide_up(patch.vectors, TILE),
        .args = &args,
        .args_size = sizeof args,
        /* Dense data has no `column`, so its list ends there. */
        .buffers = {vectors.memory, targets.memory, data->norm.memory, out.memory,
                    data->value.memory, data->column.memory, data->start.memory,
                    data->panel.memory},
    };
    return data_launch(data, &launch, error);
}

static bool paint_panel(const AccelData *data, Patch patch, Buffer vectors, bool erase,
                        AccelError *error)
{
    PanelArgs args = {data->pitch, patch.first_vector, erase};
    return data_launch(
        data,
        &(Launch){KERNEL_PAINT_PANEL, patch.vectors, 1, &args, sizeof args,
                  .buffers = {vectors.memory, data->start.memory, data->column.memory,
                              data->value.memory, data->panel.memory}},
        error);
}

bool data_compute(AccelData *data, Patch patch, Buffer vectors, Buffer targets, Buffer out,
                  AccelError *error)
{
    if (!patch.vectors || !patch.targets)
        return true;
    if (data->dense)
        return launch_rows(data, patch, vectors, targets, out, error);

    if (!data->panel_blank && !buffer_zero(data->device, data->panel, error))
        return false;
    data->panel_blank = false;
    for (uint32_t done = 0; done < patch.vectors; done += data->pitch) {
        Patch strip = patch;
        strip.first_vector += done;
        strip.first_line += done;
        strip.vectors = smaller(patch.vectors - done, data->pitch);
        if (!paint_panel(data, strip, vectors, false, error) ||
            !launch_rows(data, strip, vectors, targets, out, error) ||
            !paint_panel(data, strip, vectors, true, error))
            return false;
    }
    data->panel_blank = true;
    return true;
}
