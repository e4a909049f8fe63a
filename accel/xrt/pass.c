/* Runs vectors against a problem's active rows. A wave is one chunk on each unit; the host reads
 * one wave's results while the next runs. */
#include <string.h>

#include "accel/xrt/device.h"

_Static_assert((int)FUNCTION_LINEAR == ACCEL_LINEAR && (int)FUNCTION_POLY == ACCEL_POLY &&
                   (int)FUNCTION_RBF == ACCEL_RBF && (int)FUNCTION_SIGMOID == ACCEL_SIGMOID,
               "the kernels number their functions as AccelKernelType does");

/* Vectors, and where their results go: to f if there are coefficients, else to `out`. */
typedef struct {
    AccelProblem *problem;
    const Panel *panel;
    const uint32_t *vectors;
    const double *coef;
    size_t count;
    char *out;
    size_t stride;
} Batch;

static size_t pass_count(const Batch *batch)
{
    return divide_up(batch->count * batch->problem->data->value_bytes, PASS_BYTES);
}

static size_t vector_bytes(const Batch *batch)
{
    return batch->count * batch->problem->data->words * WORD_BYTES;
}

static size_t weight_bytes(const Batch *batch)
{
    return (WEIGHT_FIRST_COEF + batch->count) * sizeof(double);
}

static size_t padded_rows(const Batch *batch, size_t chunk)
{
    return divide_up(panel_rows_in_chunk(batch->panel, chunk), GROUP_ROWS) * GROUP_ROWS;
}

static size_t result_bytes(const Batch *batch, size_t chunk)
{
    return padded_rows(batch, chunk) *
           (batch->coef ? sizeof(double) : pass_count(batch) * PASS_BYTES);
}

static size_t units_in_use(const Batch *batch)
{
    return smaller(batch->problem->data->unit_count, batch->panel->chunk_count);
}

static Buffer *results_of(const Batch *batch, size_t chunk)
{
    const AccelData *data = batch->problem->data;
    return &data->device->unit_buffers[chunk % data->unit_count]
                .results[chunk / data->unit_count % 2];
}

static bool reserve(Batch *batch, AccelError *error)
{
    const AccelData *data = batch->problem->data;
    Card *card = &data->device->card;
    batch->panel = panel_stage(batch->problem, error);
    if (!batch->panel)
        return false;
    for (size_t u = 0; u < units_in_use(batch); u++) {
        UnitBuffers *space = &data->device->unit_buffers[u];
        if (!buffer_reserve(card, &space->vectors, &data->units[u], vector_bytes(batch), error) ||
            !buffer_reserve(card, &space->weights, &data->units[u], weight_bytes(batch), error))
            return false;
    }
    for (size_t chunk = 0; chunk < smaller(batch->panel->chunk_count, 2 * data->unit_count);
         chunk++)
        if (!buffer_reserve(card, results_of(batch, chunk), &data->units[chunk % data->unit_count],
                            result_bytes(batch, chunk), error))
            return false;
    return true;
}

static void pack_vectors(const Batch *batch, const UnitBuffers *space)
{
    const AccelData *data = batch->problem->data;
    char *packed = memset(space->vectors.host, 0, vector_bytes(batch));
    double *weights = space->weights.host;
    weights[WEIGHT_GAMMA] = data->kernel.gamma;
    weights[WEIGHT_COEF0] = data->kernel.coef0;
    for (size_t v = 0; v < batch->count; v++) {
        pack_row(data, batch->vectors[v], packed + v * data->words * WORD_BYTES, WORD_BYTES);
        weights[WEIGHT_FIRST_COEF + v] = batch->coef ? batch->coef[v] : 0;
    }
}

static bool send_vectors(const Batch *batch, AccelError *error)
{
    AccelDevice *device = batch->problem->data->device;
    const UnitBuffers *first = device->unit_buffers;
    pack_vectors(batch, first);
    for (const UnitBuffers *space = first; space < first + units_in_use(batch); space++) {
        if (space != first) {
            memcpy(space->vectors.host, first->vectors.host, vector_bytes(batch));
            memcpy(space->weights.host, first->weights.host, weight_bytes(batch));
        }
        if (!buffer_send(&device->card, &space->vectors, vector_bytes(batch), error) ||
            !buffer_send(&device->card, &space->weights, weight_bytes(batch), error))
            return false;
    }
    return true;
}

static bool start_chunk(const Batch *batch, size_t chunk, AccelError *error)
{
    const AccelData *data = batch->problem->data;
    size_t unit = chunk % data->unit_count, rows = padded_rows(batch, chunk);
    const UnitBuffers *space = &data->device->unit_buffers[unit];
    const Buffer *buffers[ROWS_BUFFERS] = {
        [ROWS_ROWS] = &batch->panel->chunks[chunk], [ROWS_VECTORS] = &space->vectors,
        [ROWS_VALUES] = results_of(batch, chunk),   [ROWS_WEIGHTS] = &space->weights,
        [ROWS_SUMS] = results_of(batch, chunk),
    };
    const uint32_t scalars[ROWS_SCALARS] = {
        [ROWS_GROUPS] = rows / GROUP_ROWS,   [ROWS_WORDS] = data->words,
        [ROWS_COUNT] = batch->count,         [ROWS_FUNCTION] = data->kernel.type,
        [ROWS_DEGREE] = data->kernel.degree, [ROWS_FUSED] = batch->coef != NULL,
    };
    return unit_start(&data->device->card, &data->units[unit], buffers, scalars,
                      pass_count(batch) * rows * data->words, error);
}

static void add_sums(const Batch *batch, size_t chunk, const double *sums)
{
    const uint32_t *positions = batch->problem->active + chunk * batch->panel->chunk_rows;
    for (size_t r = 0, rows = panel_rows_in_chunk(batch->panel, chunk); r < rows; r++)
        batch->problem->f[positions[r]] += sums[r];
}

static void copy_values(const Batch *batch, size_t chunk, const char *values)
{
    size_t size = batch->problem->data->value_bytes, held = PASS_BYTES / size;
    size_t rows = panel_rows_in_chunk(batch->panel, chunk);
    for (size_t v = 0; v < batch->count; v++) {
        const char *from = values + v / held * padded_rows(batch, chunk) * PASS_BYTES;
        void *to = batch->out + (v * batch->stride + chunk * batch->panel->chunk_rows) * size;
        if (size == sizeof(float))
            for (size_t r = 0; r < rows; r++)
                ((float *)to)[r] = ((const float *)from)[r * held + v % held];
        else
            for (size_t r = 0; r < rows; r++)
                ((double *)to)[r] = ((const double *)from)[r * held + v % held];
    }
}

static bool collect_chunk(const Batch *batch, size_t chunk, AccelError *error)
{
    const Buffer *results = results_of(batch, chunk);
    if (!buffer_fetch(&batch->problem->data->device->card, results, result_bytes(batch, chunk),
                      error))
        return false;
    if (batch->out)
        copy_values(batch, chunk, results->host);
    else
        add_sums(batch, chunk, results->host);
    return true;
}

static bool run_waves(const Batch *batch, AccelError *error)
{
    const AccelData *data = batch->problem->data;
    size_t units = data->unit_count, chunks = batch->panel->chunk_count, collected = 0;
    for (size_t first = 0; collected < chunks; first += units) {
        for (size_t chunk = first; chunk < smaller(first + units, chunks); chunk++)
            if (!start_chunk(batch, chunk, error))
                return false;
        while (collected < smaller(first, chunks))
            if (!collect_chunk(batch, collected++, error))
                return false;
        for (size_t u = 0; u < units; u++)
            if (!unit_wait(&data->device->card, &data->units[u], error))
                return false;
    }
    return true;
}

static bool run_batches(const Batch *all, AccelError *error)
{
    const AccelData *data = all->problem->data;
    if (all->problem->active_count == 0)
        return true;
    for (size_t first = 0; first < all->count; first += ROWS_MAX_VECTORS) {
        Batch batch = *all;
        batch.count = smaller(all->count - first, ROWS_MAX_VECTORS);
        batch.vectors += first;
        if (batch.coef)
            batch.coef += first;
        else
            batch.out += first * batch.stride * data->value_bytes;

        if (!reserve(&batch, error)) {
            device_empty(data->device);
            if (!reserve(&batch, error))
                return false;
        }
        if (!send_vectors(&batch, error) || !run_waves(&batch, error))
            return false;
    }
    return true;
}

bool pass_rows(AccelProblem *problem, const uint32_t *vectors, size_t count, void *out,
               size_t stride, AccelError *error)
{
    return run_batches(
        &(Batch){problem, .vectors = vectors, .count = count, .out = out, .stride = stride}, error);
}

bool pass_apply(AccelProblem *problem, const uint32_t *vectors, const double *coef, size_t count,
                AccelError *error)
{
    return run_batches(&(Batch){problem, .vectors = vectors, .coef = coef, .count = count}, error);
}
