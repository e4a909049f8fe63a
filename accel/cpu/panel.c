/* Kernel values of very sparse data. Only the vectors are indexed; the active rows are read where
 * they lie, and the work follows the entries that a row and a vector have in common. */
#include <stdalign.h>
#include <string.h>

#include "accel/cpu/cpu.h"
#include "accel/matrix.h"

enum {
    MOST_LANES = 1024,
    MOST_ENTRIES = 1 << 26, /* keeps a panel's offsets within 32 bits */
    COMMON_SHARE = 16,      /* a column that one lane in so many has is cheaper in full */
    ROWS_AT_ONCE = 16,      /* so that threads do not share a cache line of output */
};

typedef struct {
    Panel panel;
    const uint32_t *vectors;
    size_t count;
    alignas(64) double terms[MOST_LANES];
    alignas(64) double coef[MOST_LANES];
} Batch;

#define UNPLACED UINT32_MAX

static void count_columns(const AccelMatrix *x, const Batch *batch, PanelColumn *columns)
{
    for (size_t v = 0; v < batch->count; v++)
        for (uint64_t e = x->start[batch->vectors[v]]; e < x->start[batch->vectors[v] + 1]; e++)
            columns[x->column[e]] = (PanelColumn){UNPLACED, columns[x->column[e]].count + 1};
}

/* A rare column's `first` is left at the end of its postings, from where they are filled in. */
static void place_columns(const AccelMatrix *x, const Batch *batch, PanelColumn *columns,
                          size_t *common_words, size_t *postings)
{
    for (size_t v = 0; v < batch->count; v++) {
        for (uint64_t e = x->start[batch->vectors[v]]; e < x->start[batch->vectors[v] + 1]; e++) {
            PanelColumn *column = &columns[x->column[e]];
            if (column->first != UNPLACED)
                continue;
            if (column->count * COMMON_SHARE >= batch->panel.lanes) {
                *column = (PanelColumn){*common_words, COMMON_COLUMN};
                *common_words += batch->panel.lanes;
            } else {
                column->first = *postings += column->count;
            }
        }
    }
}

static bool build_panel(AccelProblem *problem, Batch *batch, AccelError *error)
{
    const AccelData *data = problem->data;
    const AccelMatrix *x = &data->x;
    PanelColumn *columns = problem->panel_columns.bytes;
    Budget *budget = &data->device->budget;
    size_t word_bytes = data->kernels->word_bytes, common_words = 0, postings = 0;
    count_columns(x, batch, columns);
    place_columns(x, batch, columns, &common_words, &postings);
    if (!buffer_zeros(&problem->panel_common, budget, common_words, word_bytes, error) ||
        !buffer_reserve(&problem->panel_postings, budget, postings, word_bytes + sizeof(uint16_t),
                        error))
        return false;

    void *common = problem->panel_common.bytes, *words = problem->panel_postings.bytes;
    uint16_t *lanes = (uint16_t *)((char *)words + postings * word_bytes);
    memset(batch->terms, 0, sizeof batch->terms);
    for (size_t v = 0; v < batch->count; v++) {
        uint32_t row = batch->vectors[v];
        store_word(batch->terms, v, word_bytes, curve_term(&data->shape.curve, row_norm(x, row)));
        for (uint64_t e = x->start[row]; e < x->start[row + 1]; e++) {
            PanelColumn *column = &columns[x->column[e]];
            if (column->count == COMMON_COLUMN) {
                store_word(common, column->first + v, word_bytes, x->value[e]);
            } else {
                lanes[--column->first] = v;
                store_word(words, column->first, word_bytes, x->value[e]);
            }
        }
    }
    batch->panel =
        (Panel){batch->panel.lanes, columns, batch->terms, common, lanes, words, data->shape.curve};
    return true;
}

static void clear_columns(AccelProblem *problem, const Batch *batch)
{
    const AccelMatrix *x = &problem->data->x;
    PanelColumn *columns = problem->panel_columns.bytes;
    for (size_t v = 0; v < batch->count; v++)
        for (uint64_t e = x->start[batch->vectors[v]]; e < x->start[batch->vectors[v] + 1]; e++)
            columns[x->column[e]] = (PanelColumn){0};
}

/* Takes an even share of the vectors that are left: a small last batch would cost a whole pass. */
static void begin_batch(const AccelData *data, const uint32_t *vectors, size_t left, Batch *batch)
{
    size_t most = divide_up(left, divide_up(left, MOST_LANES)), count = 0;
    for (size_t entries = 0; count < most && entries < MOST_ENTRIES; count++)
        entries += data->x.start[vectors[count] + 1] - data->x.start[vectors[count]];
    batch->vectors = vectors;
    batch->count = count;
    batch->panel.lanes = divide_up(count, line_words(data)) * line_words(data);
}

/* With `out` it writes kernel values there; without, it updates f by the batch's coef. */
static void sweep_rows(AccelProblem *problem, const Batch *batch, char *out, size_t stride)
{
    const AccelData *data = problem->data;
    const CpuKernels *kernels = data->kernels;
    const uint32_t *rows = problem->active_rows.bytes;
    double *f = problem->active_f.bytes;
    size_t lines = batch->panel.lanes / line_words(data), size = kernels->word_bytes;
    double cycles = (double)batch->panel.lanes * (double)problem->active * data->row_cost;
#pragma omp parallel for num_threads(threads_for(data, cycles)) schedule(dynamic, ROWS_AT_ONCE)
    for (size_t a = 0; a < problem->active; a++) {
        alignas(64) double measures[MOST_LANES];
        kernels->measure_panel(&batch->panel, &data->x, rows[a], measures);
        if (!out) {
            f[a] += kernels->sum_lanes(&batch->panel.curve, measures, batch->coef, lines);
            continue;
        }
        kernels->evaluate(&batch->panel.curve, measures, lines);
        for (size_t v = 0; v < batch->count; v++)
            store_word(out, v * stride + a, size, load_word(measures, v, size));
    }
}

static bool run_batches(AccelProblem *problem, const uint32_t *vectors, size_t count,
                        const double *coef, char *out, size_t stride, AccelError *error)
{
    const AccelData *data = problem->data;
    size_t word_bytes = data->kernels->word_bytes;
    if (!problem->panel_columns.bytes &&
        !buffer_zeros(&problem->panel_columns, &data->device->budget, data->x.columns,
                      sizeof(PanelColumn), error))
        return false;

    Batch batch;
    bool ok = true;
    for (size_t first = 0; ok && first < count; first += batch.count) {
        begin_batch(data, vectors + first, count - first, &batch);
        for (size_t v = 0; coef && v < batch.panel.lanes; v++)
            store_word(batch.coef, v, word_bytes, v < batch.count ? coef[first + v] : 0);
        ok = build_panel(problem, &batch, error);
        if (ok)
            sweep_rows(problem, &batch, out ? out + first * stride * word_bytes : NULL, stride);
        clear_columns(problem, &batch);
    }
    return ok;
}

bool panel_rows(AccelProblem *problem, const uint32_t *vectors, size_t count, void *out,
                size_t stride, AccelError *error)
{
    return run_batches(problem, vectors, count, NULL, out, stride, error);
}

bool panel_apply(AccelProblem *problem, const uint32_t *vectors, const double *coef, size_t count,
                 AccelError *error)
{
    return run_batches(problem, vectors, count, coef, NULL, 0, error);
}
