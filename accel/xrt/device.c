/* The Alveo plug-in's table, and the entries that need no kernel. */
#include "accel/xrt/device.h"

#include <string.h>

#include "accel/matrix.h"
#include "accel/xrt/scan.h"

/* Cards go by address, since XRT's versions number them differently. A card's memory is known only
 * from the xclbin. The simulated card has to be asked for by name. */
static size_t probe(AccelInfo *found, size_t capacity)
{
    CardAddress cards[MAX_CARDS];
    size_t count = scan_cards("", cards, smaller(capacity, MAX_CARDS));
    for (size_t n = 0; n < count; n++) {
        found[n] = (AccelInfo){.name = "Alveo card",
                               .max_columns = ROWS_MAX_FEATURES,
                               .threads = 1,
                               .float64 = true,
                               .int16 = true,
                               .abilities = CARD_ABILITIES};
        snprintf(found[n].id, sizeof found[n].id, "xrt:%.19s", cards[n].text);
    }
    return count;
}

void device_empty(AccelDevice *device)
{
    Card *card = &device->card;
    for (size_t p = 0; p < PANELS; p++)
        panel_free(card, &device->panels[p]);
    for (UnitBuffers *space = device->unit_buffers; space < device->unit_buffers + MAX_UNITS;
         space++) {
        buffer_free(card, &space->vectors);
        buffer_free(card, &space->weights);
        buffer_free(card, &space->results[0]);
        buffer_free(card, &space->results[1]);
    }
    tiles_empty(device);
    for (size_t b = 0; b < ARRAY_BUFFERS; b++)
        buffer_free(card, &device->array[b]);
    for (size_t b = 0; b < QR_BUFFERS; b++)
        buffer_free(card, &device->qr[b]);
}

static bool reserve_all(Card *card, KernelKind kind, Buffer *buffers, const size_t *sizes,
                        AccelError *error)
{
    for (size_t b = 0; b < KERNELS[kind].buffers; b++)
        if (!buffer_reserve(card, &buffers[b], card->units[kind], sizes[b], error))
            return false;
    return true;
}

bool device_reserve(AccelDevice *device, KernelKind kind, Buffer *buffers, const size_t *sizes,
                    AccelError *error)
{
    if (reserve_all(&device->card, kind, buffers, sizes, error))
        return true;
    device_empty(device);
    return reserve_all(&device->card, kind, buffers, sizes, error);
}

static void close_device(AccelDevice *device)
{
    device_empty(device);
    card_close(&device->card);
    free(device->unit);
    free((char *)device->options.xclbin);
    free(device);
}

static AccelDevice *open_device(const char *unit, const AccelOptions *options, AccelInfo *info,
                                AccelError *error)
{
    AccelDevice *device = host_new(1, sizeof *device, error);
    if (!device)
        return NULL;
    device->unit = strdup(unit);
    device->options = *options;
    device->options.xclbin = options->xclbin ? strdup(options->xclbin) : NULL;
    if (!device->unit || !device->options.xclbin != !options->xclbin)
        accel_fail(error, ACCEL_TOO_LARGE, "the host is out of memory");
    else if (card_open(&device->card, unit, options, info, error))
        return device;
    close_device(device);
    return NULL;
}

static bool check_kernel(const AccelData *data, AccelError *error)
{
    const unsigned highest_degree = (1U << ROWS_DEGREE_BITS) - 1;
    if (data->unit_count == 0)
        return accel_fail(error, ACCEL_UNSUPPORTED, "the xclbin was built without %s",
                          data->precision == ACCEL_INT16 ? "the 16-bit kernel" : "float64");
    if (!(CARD_ABILITIES & ABILITY_KERNEL(data->kernel.type)))
        return accel_fail(error, ACCEL_UNSUPPORTED, "an Alveo card takes no %s kernel",
                          data->kernel.type == ACCEL_PRECOMPUTED ? "precomputed" : "such");
    if (data->kernel.type == ACCEL_POLY && data->kernel.degree > highest_degree)
        return accel_fail(error, ACCEL_UNSUPPORTED, "an Alveo card takes degrees up to %u, not %u",
                          highest_degree, data->kernel.degree);
    return true;
}

/* Columns that no row uses take no room on the card. Slot 0 is the norm's. */
static bool assign_slots(AccelData *data, AccelError *error)
{
    const AccelMatrix *x = &data->x;
    data->slot = host_new(x->columns, sizeof *data->slot, error);
    if (!data->slot)
        return false;
    size_t unseen = matrix_is_dense(x) ? dense_width(x) : x->columns;
    for (size_t row = 0; row < x->rows && unseen > 0; row++)
        for (RowEntry entry = row_entries(x, row); next_entry(&entry);) {
            unseen -= !data->slot[entry.column];
            data->slot[entry.column] = 1;
        }
    size_t features = 0;
    for (size_t column = 0; column < x->columns; column++)
        if (data->slot[column])
            data->slot[column] = ++features;
    data->features = features;
    return features <= ROWS_MAX_FEATURES ||
           accel_fail(error, ACCEL_UNSUPPORTED,
                      "the dataset uses %zu features, and an Alveo card takes %d at most", features,
                      ROWS_MAX_FEATURES);
}

/* All rows at once, and on each unit a batch of vectors with two sets of its results. */
static bool size_floats(AccelData *data, AccelError *error)
{
    if (!assign_slots(data, error))
        return false;
    data->value_bytes = data->precision == ACCEL_FLOAT32 ? sizeof(float) : sizeof(double);
    data->words = divide_up((1 + data->features) * data->value_bytes, WORD_BYTES);
    size_t rows = data->x.rows, row_bytes = data->words * WORD_BYTES;
    size_t results = 2 * panel_chunk_rows(rows, data->unit_count) * data->value_bytes;
    uint64_t needed = rows * row_bytes +
                      data->unit_count * smaller(rows, ROWS_MAX_VECTORS) * (row_bytes + results);
    return needed <= data->device->card.capacity ||
           accel_fail(error, ACCEL_TOO_LARGE,
                      "the dataset needs %.1f MB as dense rows, and the card has %.1f MB",
                      needed / 1e6, data->device->card.capacity / 1e6);
}

static const struct {
    KernelKind kind;
    bool (*load)(AccelData *data, AccelError *error);
    __typeof__(pass_rows) *rows;
    __typeof__(pass_apply) *apply;
} ROW_KERNELS[ACCEL_PRECISIONS] = {
    [ACCEL_FLOAT32] = {KERNEL_ROWS32, size_floats, pass_rows, pass_apply},
    [ACCEL_FLOAT64] = {KERNEL_ROWS64, size_floats, pass_rows, pass_apply},
    [ACCEL_INT16] = {KERNEL_ROWS16, tiles_load, tiles_rows, tiles_apply},
};

static void unload(AccelData *data)
{
    for (Panel *panel = data->device->panels; panel < data->device->panels + PANELS; panel++)
        if (panel->data == data)
            panel_free(&data->device->card, panel);
    tiles_unload(data);
    free(data->slot);
    free(data);
}

static AccelData *load(AccelDevice *device, const AccelMatrix *x, const AccelKernel *kernel,
                       AccelPrecision precision, AccelError *error)
{
    AccelData *data = host_new(1, sizeof *data, error);
    if (!data)
        return NULL;
    KernelKind kind = ROW_KERNELS[precision].kind;
    *data = (AccelData){.device = device,
                        .x = *x,
                        .kernel = *kernel,
                        .precision = precision,
                        .units = device->card.units[kind],
                        .unit_count = device->card.unit_count[kind]};
    if (check_kernel(data, error) && ROW_KERNELS[precision].load(data, error))
        return data;
    unload(data);
    return NULL;
}

static AccelData *load_finer(const AccelData *coarse, const bool *chosen, AccelError *error)
{
    AccelData *data = host_new(1, sizeof *data, error);
    if (!data)
        return NULL;
    *data = (AccelData){.device = coarse->device,
                        .x = coarse->x,
                        .kernel = coarse->kernel,
                        .precision = ACCEL_INT16,
                        .units = coarse->units,
                        .unit_count = coarse->unit_count};
    if (tiles_load_finer(data, coarse, chosen, error))
        return data;
    unload(data);
    return NULL;
}

static void release(AccelProblem *problem)
{
    free(problem->rows);
    free(problem->f);
    free(problem->active);
    free(problem->active_rows);
    free(problem);
}

static AccelProblem *new_problem(AccelData *data, const uint32_t *rows, size_t count,
                                 AccelError *error)
{
    AccelProblem *problem = host_new(1, sizeof *problem, error);
    if (!problem)
        return NULL;
    *problem = (AccelProblem){.data = data,
                              .rows = host_new(count, sizeof *problem->rows, error),
                              .f = host_new(count, sizeof *problem->f, error),
                              .active = host_new(count, sizeof *problem->active, error),
                              .active_rows = host_new(count, sizeof *problem->active_rows, error)};
    if (!problem->rows || !problem->f || !problem->active || !problem->active_rows) {
        release(problem);
        return NULL;
    }
    for (size_t p = 0; p < count; p++)
        problem->rows[p] = rows[p];
    return problem;
}

static bool activate(AccelProblem *problem, const uint32_t *positions, size_t count,
                     AccelError *error)
{
    (void)error;
    problem->active_count = count;
    problem->list_number = ++problem->data->device->activations;
    for (size_t a = 0; a < count; a++) {
        problem->active[a] = positions[a];
        problem->active_rows[a] = problem->rows[positions[a]];
    }
    return true;
}

static bool read_sums(AccelProblem *problem, double *f, AccelError *error)
{
    (void)error;
    for (size_t a = 0; a < problem->active_count; a++)
        f[a] = problem->f[problem->active[a]];
    return true;
}

static bool kernel_rows(AccelProblem *problem, const uint32_t *vectors, size_t count, void *out,
                        size_t stride, AccelError *error)
{
    return ROW_KERNELS[problem->data->precision].rows(problem, vectors, count, out, stride, error);
}

static bool apply(AccelProblem *problem, const uint32_t *vectors, const double *coef, size_t count,
                  AccelError *error)
{
    return ROW_KERNELS[problem->data->precision].apply(problem, vectors, coef, count, error);
}

/* The float kernels' passes are too small to be worth filling. */
static size_t pass_vectors(const AccelData *data)
{
    return data->precision == ACCEL_INT16 ? data->device->tiles.vectors : 0;
}

static uint64_t counted_cycles(AccelDevice *device)
{
    const Driver *driver = device->card.driver;
    return driver && driver->runs_rtl ? device->tiles.counted_cycles : 0;
}

static uint64_t modelled_cycles(AccelDevice *device)
{
    xrtDeviceHandle handle = device->card.handle;
    return device->earlier_cycles + (handle ? driver_simulated_cycles(handle) : 0);
}

static const AccelOptions *lend(AccelDevice *device)
{
    device->earlier_cycles = modelled_cycles(device);
    device_empty(device);
    card_close(&device->card);
    device->tiles.vectors = 0;
    return &device->options;
}

static bool take_back(AccelDevice *device, uint64_t borrowed_cycles, AccelError *error)
{
    Card *card = &device->card;
    device->earlier_cycles += borrowed_cycles;
    if (card_open(card, device->unit, &device->options, &(AccelInfo){0}, error))
        return true;
    card->broken = *error;
    return false;
}

static const AccelQr QR = {householder, ascent_load, ascent_sweep, ascent_unload, lend, take_back};

__attribute__((visibility("default"))) const AccelPlugin accel_plugin = {
    .version = ACCEL_VERSION,
    .probe = probe,
    .open = open_device,
    .close = close_device,
    .load = load,
    .unload = unload,
    .problem = new_problem,
    .release = release,
    .activate = activate,
    .read = read_sums,
    .rows = kernel_rows,
    .apply = apply,
    .gilbert = &ARRAY,
    .modelled_cycles = modelled_cycles,
    .counted_cycles = counted_cycles,
    .qr = &QR,
    .load_finer = load_finer,
    .pass_vectors = pass_vectors,
};
