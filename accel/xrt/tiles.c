/* Runs the 16-bit row kernel. Every unit has the whole matrix in its bank, and takes a share of the
 * active rows, so a call sends only short lists and is one launch for each unit. */
#include <math.h>

#include "accel/host.h"
#include "accel/wide.h"
#include "accel/xrt/device.h"

enum {
    LEAST_SHARE = 64, /* of the active rows: fewer are not worth another unit's launch */
    LEAST_RESULT_BYTES = 4 << 20,
    MOST_RESULT_BYTES = 64 << 20,
    MOST_PIECES = 16, /* of the matrix, each sent while the next is rounded */
    LEAST_PIECE_BYTES = 1 << 18,
    LEAST_THREADED_VALUES = 1 << 15,
};

/* Vectors, and where their results go: to f if there are coefficients, else to `out`. */
typedef struct {
    AccelProblem *problem;
    const uint32_t *vectors;
    size_t count;
    const double *coef;
    double largest_coef;
    float *out;
    size_t stride;
} Batch;

/* One unit's part in a batch. */
typedef struct {
    Unit *unit;
    const Buffer *matrix;
    TileBuffers *buffers;
    Buffer *active_list;
    size_t first, count; /* of the active rows */
    uint32_t scalars[ROWS16_SCALARS];
    size_t result_words;
} Share;

static size_t list_bytes(size_t count)
{
    return divide_up(count * sizeof(Rows16Entry), WORD_BYTES) * WORD_BYTES;
}

/* For one launch. More values take several batches. */
static size_t most_result_bytes(size_t matrix_bytes)
{
    return clamp(matrix_bytes, LEAST_RESULT_BYTES, MOST_RESULT_BYTES);
}

static BankedMatrix *banked(const AccelData *data)
{
    return &data->device->tiles.matrices[data->rounded.chosen != NULL];
}

static size_t share_rows(const AccelProblem *problem)
{
    size_t vectors = problem->data->device->tiles.vectors;
    size_t rows = larger(divide_up(problem->active_count, problem->data->unit_count), LEAST_SHARE);
    return divide_up(rows, vectors) * vectors;
}

static size_t share_count(const AccelProblem *problem)
{
    return divide_up(problem->active_count, share_rows(problem));
}

/* For sums the tile holds the vectors. For values it holds the active rows instead, so that each
 * vector's values come back in runs. The kernel is symmetric, so they are the same. */
static Share share_of(const Batch *batch, size_t u)
{
    const AccelData *data = batch->problem->data;
    Tiles *tiles = &data->device->tiles;
    size_t most = share_rows(batch->problem);
    bool summed = batch->coef != NULL;
    Share share = {
        &data->units[u],    &banked(data)->copies[u],
        &tiles->buffers[u], &tiles->buffers[u].active[summed],
        .first = u * most,  .count = smaller(most, batch->problem->active_count - u * most)};
    share.scalars[ROWS16_WORDS] = data->rounded.words;
    share.scalars[ROWS16_HELD_COUNT] = summed ? batch->count : share.count;
    share.scalars[ROWS16_STREAMED_COUNT] = summed ? share.count : batch->count;
    share.scalars[ROWS16_MODE] =
        (data->kernel.type == ACCEL_RBF ? ROWS16_RBF : 0) | (summed ? ROWS16_SUMMED : 0);
    share.result_words = rows16_result_words(share.scalars, tiles->vectors);
    return share;
}

static void free_matrix(AccelDevice *device, BankedMatrix *matrix)
{
    for (size_t u = 0; u < MAX_UNITS; u++)
        buffer_free(&device->card, &matrix->copies[u]);
    matrix->data = NULL;
    device->tiles.summed_list = 0;
}

void tiles_empty(AccelDevice *device)
{
    Tiles *tiles = &device->tiles;
    free_matrix(device, &tiles->matrices[0]);
    free_matrix(device, &tiles->matrices[1]);
    for (TileBuffers *own = tiles->buffers; own < tiles->buffers + MAX_UNITS; own++) {
        buffer_free(&device->card, &own->vectors);
        buffer_free(&device->card, &own->active[0]);
        buffer_free(&device->card, &own->active[1]);
        buffer_free(&device->card, &own->results);
    }
}

static bool ship_rows(const AccelData *data, size_t first, size_t end, AccelError *error)
{
    size_t offset = rounded_offset(&data->rounded, first);
    size_t size = rounded_offset(&data->rounded, end) - offset;
    return size == 0 || buffers_ship(&data->device->card, banked(data)->copies, data->unit_count,
                                     offset, size, error);
}

/* The report that ends a unit's results, once they are all on the host; or NULL. */
static const Rows16Report *await_results(Card *card, Unit *unit, const Buffer *results,
                                         size_t words, AccelError *error)
{
    if (!unit_wait(card, unit, error) ||
        !buffer_fetch(card, results, (words + 1) * WORD_BYTES, error))
        return NULL;
    const Rows16Report *report = (const Rows16Report *)results->host + words;
    if (!report->bus_error && report->vectors > 0 && report->vectors <= ROWS16_MAX_VECTORS)
        return report;
    accel_fail(&card->broken, ACCEL_FAILED, "compute unit %s could not reach its memory",
               unit->name);
    *error = card->broken;
    return NULL;
}

static bool ask_size(AccelDevice *device, AccelError *error)
{
    Card *card = &device->card;
    Unit *unit = card->units[KERNEL_ROWS16];
    Buffer *results = &device->tiles.buffers[0].results;
    const Buffer *buffers[ROWS16_BUFFERS] = {results, results, results, results};
    if (!buffer_reserve(card, results, unit, WORD_BYTES, error) ||
        !unit_start(card, unit, buffers, (const uint32_t[ROWS16_SCALARS]){0}, 0, error))
        return false;
    const Rows16Report *report = await_results(card, unit, results, 0, error);
    device->tiles.vectors = report ? report->vectors : 0;
    return report != NULL;
}

static bool make_room(const AccelData *data, AccelError *error)
{
    AccelDevice *device = data->device;
    free_matrix(device, banked(data));
    if (!device->tiles.vectors && !ask_size(device, error))
        return false;
    for (size_t u = 0; u < data->unit_count; u++)
        if (!buffer_mirror(&device->card, &banked(data)->copies[u], &data->units[u],
                           data->rounded.matrix, data->rounded.bytes, error)) {
            free_matrix(device, banked(data));
            return false;
        }
    banked(data)->data = data;
    return true;
}

static bool prepare(const AccelData *data, AccelError *error)
{
    if (banked(data)->data == data ||
        (make_room(data, error) && ship_rows(data, 0, data->x.rows, error)))
        return true;
    free_matrix(data->device, banked(data));
    return false;
}

static bool check_room(const AccelData *data, AccelError *error)
{
    size_t matrix = data->rounded.bytes;
    uint64_t needed =
        data->unit_count * (matrix + most_result_bytes(matrix) + 3 * list_bytes(data->x.rows));
    return needed <= data->device->card.capacity ||
           accel_fail(error, ACCEL_TOO_LARGE, "the card has no room for the rows in every bank");
}

static bool round_and_send(AccelData *data, AccelError *error)
{
    RoundedRows *rounded = &data->rounded;
    if (!check_room(data, error))
        return false;
    if (!make_room(data, error)) {
        device_empty(data->device);
        if (!make_room(data, error))
            return false;
    }
    size_t rows = data->x.rows, pieces = clamp(rounded->bytes / LEAST_PIECE_BYTES, 1, MOST_PIECES);
    for (size_t first = 0, piece = divide_up(rows, pieces); first < rows; first += piece) {
        size_t end = smaller(first + piece, rows);
        if (!round_rows(rounded, first, end, error) || !ship_rows(data, first, end, error))
            return false;
    }
    return true;
}

/* The float kernels share the rows among the banks, and may yet have room. So may the host. */
static bool refuse_for_room(AccelError *error)
{
    if (error->status == ACCEL_TOO_LARGE)
        error->status = ACCEL_UNSUPPORTED;
    return false;
}

bool tiles_load(AccelData *data, AccelError *error)
{
    if (data->kernel.type != ACCEL_RBF && data->kernel.type != ACCEL_LINEAR)
        return accel_fail(error, ACCEL_UNSUPPORTED, "the card's 16-bit kernel is RBF or linear");
    unsigned threads = data->device->options.threads;
    return (rounded_init(&data->rounded, &data->x, &data->kernel,
                         threads ? threads : host_threads(), error) &&
            round_and_send(data, error)) ||
           refuse_for_room(error);
}

bool tiles_load_finer(AccelData *data, const AccelData *coarse, const bool *chosen,
                      AccelError *error)
{
    return (rounded_init_finer(&data->rounded, &coarse->rounded, chosen, error) &&
            round_and_send(data, error)) ||
           refuse_for_room(error);
}

void tiles_unload(AccelData *data)
{
    if (banked(data)->data == data)
        free_matrix(data->device, banked(data));
    rounded_clear(&data->rounded);
}

static bool reserve(const Batch *batch, AccelError *error)
{
    Card *card = &batch->problem->data->device->card;
    if (!prepare(batch->problem->data, error))
        return false;
    for (size_t u = 0; u < share_count(batch->problem); u++) {
        Share share = share_of(batch, u);
        if (!buffer_reserve(card, &share.buffers->vectors, share.unit, list_bytes(batch->count),
                            error) ||
            !buffer_reserve(card, share.active_list, share.unit, list_bytes(share.count), error) ||
            !buffer_reserve(card, &share.buffers->results, share.unit,
                            (share.result_words + 1) * WORD_BYTES, error))
            return false;
    }
    return true;
}

static void list_rows(const AccelData *data, const uint32_t *rows, size_t count, Rows16Entry *list)
{
    for (size_t r = 0; r < count; r++)
        list[r] = data->rounded.entries[rows[r]];
}

static bool send_vectors(const Batch *batch, const Share *share, AccelError *error)
{
    const AccelData *data = batch->problem->data;
    Rows16Entry *list = share->buffers->vectors.host;
    list_rows(data, batch->vectors, batch->count, list);
    for (size_t v = 0; batch->coef && v < batch->count; v++)
        list[v].weight = (int32_t)lrint(batch->coef[v] / batch->largest_coef * ROWS16_MAX_WEIGHT);
    return buffer_send(&data->device->card, &share->buffers->vectors, list_bytes(batch->count),
                       error);
}

static bool send_active(const AccelProblem *problem, const Share *share, AccelError *error)
{
    list_rows(problem->data, problem->active_rows + share->first, share->count,
              share->active_list->host);
    return buffer_send(&problem->data->device->card, share->active_list, list_bytes(share->count),
                       error);
}

static bool start(const Batch *batch, const Share *share, AccelError *error)
{
    AccelDevice *device = batch->problem->data->device;
    const Buffer *vectors = &share->buffers->vectors;
    const Buffer *buffers[ROWS16_BUFFERS] = {
        [ROWS16_MATRIX] = share->matrix,
        [ROWS16_HELD] = batch->coef ? vectors : share->active_list,
        [ROWS16_STREAMED] = batch->coef ? share->active_list : vectors,
        [ROWS16_RESULTS] = &share->buffers->results,
    };
    uint64_t cycles = rows16_passes(share->scalars, device->tiles.vectors) *
                      (share->scalars[ROWS16_STREAMED_COUNT] + device->tiles.vectors) *
                      larger(share->scalars[ROWS16_WORDS], ROWS16_LEAST_ROW_CYCLES);
    return unit_start(&device->card, share->unit, buffers, share->scalars, cycles, error);
}

static void add_sums(const Batch *batch, const Share *share)
{
    const AccelProblem *problem = batch->problem;
    const int64_t *sums = share->buffers->results.host;
    double unit = ldexp(problem->data->rounded.value_unit, ROWS16_TERM_SHIFT) / ROWS16_MAX_WEIGHT;
    for (size_t r = 0; r < share->count; r++)
        problem->f[problem->active[share->first + r]] +=
            (double)sums[r] * unit * batch->largest_coef;
}

ALSO_WIDE static void copy_vector_values(const Batch *batch, const Share *share, size_t v)
{
    const AccelData *data = batch->problem->data;
    const int32_t *values = share->buffers->results.host;
    size_t held = data->device->tiles.vectors;
    double unit = data->rounded.value_unit;
    for (size_t first = 0; first < share->count; first += held) {
        const int32_t *from = values + first * batch->count + v * held;
        float *to = batch->out + v * batch->stride + share->first + first;
        for (size_t a = 0, run = smaller(held, share->count - first); a < run; a++)
            to[a] = (float)(from[a] * unit);
    }
}

static void copy_values(const Batch *batch, const Share *share)
{
    bool many = batch->count * share->count >= LEAST_THREADED_VALUES;
#pragma omp parallel for num_threads(many ? batch->problem->data->rounded.threads : 1)
    for (size_t v = 0; v < batch->count; v++)
        copy_vector_values(batch, share, v);
}

static bool launch_all(const Batch *batch, AccelError *error)
{
    const AccelProblem *problem = batch->problem;
    Tiles *tiles = &problem->data->device->tiles;
    bool listed = batch->coef && tiles->summed_list == problem->list_number;
    for (size_t u = 0; u < share_count(problem); u++) {
        Share share = share_of(batch, u);
        if (!(listed || send_active(problem, &share, error)) ||
            !send_vectors(batch, &share, error) || !start(batch, &share, error))
            return false;
    }
    if (batch->coef)
        tiles->summed_list = problem->list_number;
    return true;
}

static bool collect_all(const Batch *batch, AccelError *error)
{
    AccelDevice *device = batch->problem->data->device;
    uint64_t longest = 0;
    for (size_t u = 0; u < share_count(batch->problem); u++) {
        Share share = share_of(batch, u);
        const Rows16Report *report = await_results(
            &device->card, share.unit, &share.buffers->results, share.result_words, error);
        if (!report)
            return false;
        longest = larger(longest, report->cycles);
        if (batch->coef)
            add_sums(batch, &share);
        else
            copy_values(batch, &share);
    }
    device->tiles.counted_cycles += longest;
    return true;
}

static bool run_batch(const Batch *batch, AccelError *error)
{
    if (!reserve(batch, error)) {
        device_empty(batch->problem->data->device);
        if (!reserve(batch, error))
            return false;
    }
    return launch_all(batch, error) && collect_all(batch, error);
}

bool tiles_rows(AccelProblem *problem, const uint32_t *vectors, size_t count, void *out,
                size_t stride, AccelError *error)
{
    size_t share = divide_up(problem->active_count, problem->data->unit_count) + ROWS16_MAX_VECTORS;
    size_t most =
        larger(most_result_bytes(problem->data->rounded.bytes) / sizeof(int32_t) / share, 1);
    for (size_t first = 0; first < count; first += most) {
        Batch batch = {problem, vectors + first, smaller(most, count - first),
                       .out = (float *)out + first * stride, .stride = stride};
        if (!run_batch(&batch, error))
            return false;
    }
    return true;
}

bool tiles_apply(AccelProblem *problem, const uint32_t *vectors, const double *coef, size_t count,
                 AccelError *error)
{
    for (size_t first = 0; first < count; first += ROWS16_MAX_SUMMED) {
        Batch batch = {problem, vectors + first, smaller(ROWS16_MAX_SUMMED, count - first),
                       .coef = coef + first};
        for (size_t v = 0; v < batch.count; v++)
            batch.largest_coef = fmax(batch.largest_coef, fabs(batch.coef[v]));
        if (batch.largest_coef > 0 && !run_batch(&batch, error))
            return false;
    }
    return true;
}
