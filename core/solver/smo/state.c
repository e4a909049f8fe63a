#include "core/solver/smo/state.h"

#include <string.h>

#include "core/base/memory.h"
#include "core/base/random.h"
#include "core/gram/gram_device.h"

/* A state is this, beta, a SavedRows with its arrays, any SavedCorrection with its own, and last
 * what the host's rounds save, if they have begun. */
typedef struct {
    uint64_t positions; /* a hash of their rows */
    uint64_t precision;
    uint64_t iterations;
    uint64_t rounds;
    uint64_t kernel_evaluations;
    double tolerance;
} SavedProgress;

typedef struct {
    uint64_t batches; /* each is its begin, its count and its arrays */
    uint64_t corrected;
} SavedRows;

typedef struct {
    double distance;
    double rate;
    uint64_t sampled;
    uint64_t looks;
    uint64_t corrected;
} SavedCorrection;

static uint64_t hash_positions(const Dual *dual)
{
    uint64_t hash = dual->variables.halves;
    for (size_t p = 0; p < dual->variables.rows; p++)
        hash = random_mix(hash + dual->rows[p]);
    return hash;
}

static void save_rows(Snapshot *state, const ActiveRows *active, bool corrected)
{
    size_t rows = active->dual->variables.rows;
    const SavedRows saved = {active->batch_count, corrected};
    SNAPSHOT_PUT(state, &saved, 1);
    SNAPSHOT_PUT(state, active->order, rows);
    SNAPSHOT_PUT(state, active->f, rows);
    for (size_t b = 0; b < active->batch_count; b++) {
        const SetAside *batch = &active->batches[b];
        SNAPSHOT_PUT(state, &batch->begin, 1);
        SNAPSHOT_PUT(state, &batch->count, 1);
        SNAPSHOT_PUT(state, batch->position, batch->count);
        snapshot_put_sparse(state, batch->coef, batch->count);
    }
}

static void save_correction(Snapshot *state, const Correction *correction, size_t rows)
{
    const SavedCorrection saved = {correction->distance, correction->rate, correction->sampled,
                                   correction->looks, correction->corrected};
    SNAPSHOT_PUT(state, &saved, 1);
    snapshot_put_sparse(state, correction->coef, rows);
    snapshot_put_sparse(state, correction->exact_at, rows);
}

static void save_progress(Snapshot *state, const Smo *smo, const Dual *dual,
                          AccelPrecision precision)
{
    const SavedProgress progress = {hash_positions(dual),           precision,
                                    smo->meter.progress.iterations, smo->fit->rounds,
                                    smo->meter.kernel_evaluations,  smo->tolerance};
    SNAPSHOT_PUT(state, &progress, 1);
    snapshot_put_sparse(state, dual->variables.beta, dual->variables.halves * dual->variables.rows);
}

static void save_whole(Snapshot *state, const Smo *smo)
{
    save_progress(state, smo, &smo->dual, smo->fit->precision);
    save_rows(state, &smo->active, smo->correction.active);
    if (smo->correction.active)
        save_correction(state, &smo->correction, smo->dual.variables.rows);
    if (smo->host)
        host_rounds_save(smo->host, state);
}

/* The whole problem goes on from a part's beta, with sums of its own, and is not screened again. */
static void save_part(Snapshot *state, const Smo *smo)
{
    dual_update_whole(&smo->dual);
    save_progress(state, smo, smo->dual.whole, ACCEL_INT16);
}

void smo_save(Smo *smo)
{
    Snapshot state = {0};
    if (smo->meter.kernel_evaluations > smo->saved_work) {
        smo->saved_work = smo->meter.kernel_evaluations;
        (smo->dual.whole ? save_part : save_whole)(&state, smo);
    }
    keeper_keep_state(smo->task->keeper, &state);
}

static bool resume_beta(AccelDual *dual, SnapshotReader *saved)
{
    size_t count = dual->halves * dual->rows;
    AUTO_FREE double *beta = snapshot_get_sparse(saved, count);
    for (size_t v = 0; v < count; v++)
        if (!beta || !(dual->lower[v] <= beta[v] && beta[v] <= dual->upper[v]))
            return false;
    memcpy(dual->beta, beta, count * sizeof *beta);
    return true;
}

/* A fit that has left a precision behind does not return to it. */
static AccelPrecision resumed_precision(const Smo *smo, uint64_t saved)
{
    AccelPrecision own = smo->fit->precision;
    if (saved == ACCEL_INT8 || !gram_may_refine(smo->gram, own))
        return own;
    if (saved == ACCEL_INT16)
        return own == ACCEL_INT8 ? gram_finer(smo->gram, own) : own;
    return saved == ACCEL_FLOAT64 ? ACCEL_FLOAT64 : ACCEL_FLOAT32;
}

void smo_resume(Smo *smo, SnapshotReader saved)
{
    SavedProgress progress;
    if (!SNAPSHOT_GET(&saved, &progress, 1) || progress.positions != hash_positions(&smo->dual) ||
        !resume_beta(&smo->dual.variables, &saved))
        return;
    smo->meter.progress.iterations = progress.iterations;
    smo->meter.kernel_evaluations = smo->saved_work = progress.kernel_evaluations;
    smo->fit->rounds = progress.rounds;
    smo->tolerance = fmin(progress.tolerance, smo->tolerance);
    smo->fit->precision = resumed_precision(smo, progress.precision);
    if (smo->fit->precision == progress.precision && saved.left > 0)
        smo->saved = saved;
}

static bool are_positions(const uint32_t *positions, size_t count, size_t rows)
{
    for (size_t i = 0; i < count; i++)
        if (positions[i] >= rows)
            return false;
    return true;
}

/* It ends where the active rows do, and those then end where it begins. */
static bool resume_batch(ActiveRows *active, SnapshotReader *saved)
{
    SetAside *batch = &active->batches[active->batch_count++];
    *batch = (SetAside){.end = active->count};
    SNAPSHOT_GET(saved, &batch->begin, 1);
    SNAPSHOT_GET(saved, &batch->count, 1);
    batch->position = snapshot_get_new(saved, batch->count, sizeof *batch->position);
    batch->coef = snapshot_get_sparse(saved, batch->count);
    active->count = batch->begin;
    return !saved->failed && batch->begin < batch->end &&
           are_positions(batch->position, batch->count, active->dual->variables.rows);
}

static bool resume_correction(Smo *smo, SnapshotReader *saved)
{
    Correction *correction = &smo->correction;
    size_t rows = smo->dual.variables.rows;
    SavedCorrection figures = {0};
    SNAPSHOT_GET(saved, &figures, 1);
    correction_clear(correction);
    *correction = (Correction){smo->gram,
                               &smo->active,
                               smo->fit->precision,
                               smo->task->seed,
                               .distance = figures.distance,
                               .rate = figures.rate,
                               .sampled = figures.sampled,
                               .looks = figures.looks,
                               .corrected = figures.corrected};
    correction->coef = snapshot_get_sparse(saved, rows);
    correction->exact_at = snapshot_get_sparse(saved, rows);
    return !saved->failed;
}

bool smo_resume_sums(Smo *smo)
{
    ActiveRows *active = &smo->active;
    SnapshotReader *saved = &smo->saved;
    size_t rows = smo->dual.variables.rows;
    SavedRows counts;
    if (!SNAPSHOT_GET(saved, &counts, 1) || counts.batches > MOST_BATCHES ||
        !SNAPSHOT_GET(saved, active->order, rows) || !SNAPSHOT_GET(saved, active->f, rows) ||
        !are_positions(active->order, rows, rows))
        return false;
    for (size_t a = 0; a < rows; a++)
        active->offset[active->order[a]] = active->f[a];
    while (active->batch_count < counts.batches)
        if (!resume_batch(active, saved))
            return false;
    return !counts.corrected || resume_correction(smo, saved);
}
