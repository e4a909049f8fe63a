#include "accel/gpu/data.h"
#include "accel/host_memory.h"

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

static uint64_t entries_of(const AccelMatrix *x, size_t first_row, size_t end_row)
{
    return first_row < end_row ? x->start[end_row] - x->start[first_row] : 0;
}

/* The device counts entries from 0, wherever the host's matrix starts. */
static bool send_starts(AccelData *data, const AccelMatrix *x, AccelError *error)
{
    uint64_t *start = host_new(x->rows + 1, sizeof *start, error);
    if (!start)
        return false;
    for (size_t r = 0; r <= x->rows; r++)
        start[r] = entries_of(x, 0, r);
    bool sent =
        buffer_new_copy(data->device, &data->start, start, (x->rows + 1) * sizeof *start, error);
    free(start);
    return sent;
}

static bool allocate_dense(AccelData *data, const AccelMatrix *x, AccelError *error)
{
    return buffer_new(data->device, &data->value, x->rows * data->pitch * data->real_size, error) &&
           buffer_zero(data->device, data->value, error);
}

static bool allocate_sparse(AccelData *data, const AccelMatrix *x, AccelError *error)
{
    AccelDevice *device = data->device;
    uint64_t entries = entries_of(x, 0, x->rows);
    if (!buffer_new(device, &data->value, entries * data->real_size, error) ||
        !buffer_new_copy(device, &data->column, entries ? x->column + x->start[0] : NULL,
                         entries * sizeof *x->column, error))
        return false;

    uint64_t vector_bytes = larger(x->columns, 1) * data->real_size;
    uint64_t width = smaller(device_share(device, MAX_PANEL, 4) / vector_bytes, SET);
    width = width > TILE ? width / TILE * TILE : width;
    data->pitch = larger(smaller(width, x->rows), 1);
    return buffer_new(device, &data->panel, data->pitch * vector_bytes, error);
}

/* Rows travel as the host has them, and the device rounds and spreads them. */
static bool ship_rows(AccelData *data, const AccelMatrix *x, size_t first, size_t end,
                      AccelError *error)
{
    AccelDevice *device = data->device;
    uint64_t origin = x->start[first], entries = entries_of(x, first, end);
    UnpackArgs args = {data->dense ? data->pitch : 0, first, end - first};
    Buffer column = {0}, value = {0};
    bool shipped =
        buffer_new_copy(device, &column, x->column + origin,
                        data->dense ? entries * sizeof *x->column : 0, error) &&
        buffer_new_copy(device, &value, x->value + origin, entries * sizeof *x->value, error) &&
        data_launch(data,
                    &(Launch){KERNEL_UNPACK, divide_up(args.rows, GROUP), 1, &args, sizeof args,
                              .buffers = {data->start.memory, column.memory, value.memory,
                                          data->value.memory, data->norm.memory}},
                    error);
    buffer_free(device, &column);
    buffer_free(device, &value);
    return shipped;
}

static bool ship_matrix(AccelData *data, const AccelMatrix *x, AccelError *error)
{
    uint64_t most =
        device_share(data->device, MAX_SHIPMENT, 2) / (sizeof *x->column + sizeof *x->value);
    for (size_t first = 0, end; first < x->rows; first = end) {
        end = first + 1;
        while (end < x->rows && entries_of(x, first, end + 1) <= most)
            end++;
        if (!ship_rows(data, x, first, end, error))
            return false;
    }
    return true;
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
        .dense = pitch <= SPARSE_COST * entries_of(x, 0, x->rows) / larger(x->rows, 1),
        .pitch = pitch,
    };
    if (!send_starts(data, x, error) ||
        !buffer_new(device, &data->norm, x->rows * data->real_size, error) ||
        !(data->dense ? allocate_dense : allocate_sparse)(data, x, error) ||
        !ship_matrix(data, x, error)) {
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
