#include "core/solver/gilbert/rows.h"

#include <math.h>
#include <omp.h>
#include <stdlib.h>

#include "core/base/memory.h"
#include "core/gram/gram_device.h"
#include "core/solver/top.h"

#define CACHE_BYTES (256.0 * 1024 * 1024)

/* A device reads the whole dataset for one row or for this many. */
enum {
    FETCH_ROWS = 8
};

static bool open_problem(KernelRows *rows, Gram *gram, Fault *fault)
{
    AccelData *data = gram_data(gram, rows->precision, fault);
    if (!data)
        return false;
    size_t count = rows->hulls->count;
    AUTO_FREE uint32_t *positions = NEW_ARRAY(uint32_t, count);
    if (!positions)
        return fault_no_memory(fault);
    for (size_t p = 0; p < count; p++)
        positions[p] = p;
    AccelError error;
    rows->problem = rows->plugin->problem(data, rows->hulls->rows, count, &error);
    bool active = rows->problem && rows->plugin->activate(rows->problem, positions, count, &error);
    return active || fault_from_accel(fault, &error);
}

static bool sum_first_point(KernelRows *rows, Fault *fault)
{
    Hulls *hulls = rows->hulls;
    size_t vectors = hulls_list_support(hulls);
    if (!meter_apply(&hulls->meter, rows->problem, hulls->count, hulls->support_rows,
                     hulls->support_coef, vectors, fault))
        return false;
    AccelError error;
    if (!rows->plugin->read(rows->problem, hulls->g, &error))
        return fault_from_accel(fault, &error);
    for (size_t p = 0; p < hulls->count; p++)
        hulls->g[p] = hulls_y(hulls, p) * hulls->g[p] + hulls->a[p] * hulls->ridge[p];
    return true;
}

bool kernel_rows_init(KernelRows *rows, Gram *gram, Hulls *hulls, Fault *fault)
{
    size_t count = hulls->count;
    double share = (double)gram->accel->info.memory_bytes / 4 / omp_get_num_threads();
    size_t slots =
        fmin(count, fmax(FETCH_ROWS, fmin(CACHE_BYTES, share) / (count * sizeof(double))));
    *rows = (KernelRows){.hulls = hulls,
                         .plugin = gram->accel->plugin,
                         .precision = fit_precision(gram, hulls->task),
                         .slots = slots,
                         .values = malloc(slots * count * sizeof *rows->values),
                         .narrow = malloc(FETCH_ROWS * count * sizeof *rows->narrow),
                         .slot_of = calloc(count, sizeof *rows->slot_of),
                         .owner = calloc(slots, sizeof *rows->owner),
                         .used_at = calloc(slots, sizeof *rows->used_at)};
    if (!rows->values || !rows->narrow || !rows->slot_of || !rows->owner || !rows->used_at)
        return fault_no_memory(fault);
    return open_problem(rows, gram, fault) && sum_first_point(rows, fault);
}

void kernel_rows_clear(KernelRows *rows)
{
    if (rows->problem)
        rows->plugin->release(rows->problem);
    free(rows->values);
    free(rows->narrow);
    free(rows->slot_of);
    free(rows->owner);
    free(rows->used_at);
}

/* Fills wanted[1] onward with the uncached rows that violate most, which steps are likely to ask
 * for soon. Returns the length of the whole list. */
static size_t guess_rows(const KernelRows *rows, uint32_t *wanted, size_t limit)
{
    const Hulls *hulls = rows->hulls;
    Top worst = TOP(FETCH_ROWS);
    worst.most = limit - 1;
    for (const Hull *side = hulls->sides; side < hulls->sides + 2; side++)
        for (size_t p = side->begin; p < side->end; p++) {
            double rise = hulls->a[p] < hulls->cap[p] ? side->high - hulls->g[p] : 0;
            double fall = hulls->a[p] > 0 ? hulls->g[p] - side->low : 0;
            double violation = rise > fall ? rise : fall;
            if (violation > 0 && !rows->slot_of[p] && p != wanted[0])
                top_offer(&worst, violation, p);
        }
    for (size_t k = 0; k < worst.count; k++)
        wanted[1 + k] = worst.at[k].item;
    return 1 + worst.count;
}

static size_t evict_oldest(KernelRows *rows)
{
    size_t oldest = 0;
    for (size_t slot = 1; slot < rows->slots; slot++)
        if (rows->used_at[slot] < rows->used_at[oldest])
            oldest = slot;
    rows->slot_of[rows->owner[oldest]] = 0;
    return oldest;
}

/* Guesses go only into empty slots, so that they never push out a row that was really used. */
static bool fetch(KernelRows *rows, size_t position, Fault *fault)
{
    size_t length = rows->hulls->count, empty = rows->slots - rows->filled;
    uint32_t wanted[FETCH_ROWS] = {position}, vectors[FETCH_ROWS];
    size_t count =
        empty > 1 ? guess_rows(rows, wanted, empty < FETCH_ROWS ? empty : FETCH_ROWS) : 1;
    size_t first = empty ? rows->filled : evict_oldest(rows);
    rows->filled += empty ? count : 0;
    for (size_t v = 0; v < count; v++) {
        vectors[v] = rows->hulls->rows[wanted[v]];
        rows->owner[first + v] = wanted[v];
        rows->slot_of[wanted[v]] = first + v + 1;
    }

    double *values = rows->values + first * length;
    bool narrow = rows->precision == ACCEL_FLOAT32;
    AccelError error;
    if (!rows->plugin->rows(rows->problem, vectors, count, narrow ? (void *)rows->narrow : values,
                            length, &error))
        return fault_from_accel(fault, &error);
    for (size_t k = 0; narrow && k < count * length; k++)
        values[k] = rows->narrow[k];
    rows->hulls->meter.kernel_evaluations += count * length;
    return true;
}

const double *kernel_row(KernelRows *rows, size_t position, Fault *fault)
{
    if (!rows->slot_of[position] && !fetch(rows, position, fault))
        return NULL;
    size_t slot = rows->slot_of[position] - 1;
    rows->used_at[slot] = ++rows->clock;
    return rows->values + slot * rows->hulls->count;
}
