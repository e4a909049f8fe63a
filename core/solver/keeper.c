#include "core/solver/keeper.h"

void keeping_ask(Keeping *keeping)
{
    pthread_mutex_lock(&keeping->lock);
    keeping->request++;
    keeping->awaited = keeping->running;
    pthread_mutex_unlock(&keeping->lock);
}

bool keeper_wants_state(const FitKeeper *keeper)
{
    return keeper && keeper->running && keeper->answered != keeper->keeping->request;
}

/* A snapshot that found no memory is dropped, since the fit can do without. */
static void answer(FitKeeper *keeper, Snapshot *snapshot, bool finished)
{
    Keeping *keeping = keeper->keeping;
    pthread_mutex_lock(&keeping->lock);
    keeping->awaited -= keeper_wants_state(keeper);
    keeper->answered = keeping->request;
    if (snapshot->size && !snapshot->failed) {
        snapshot_clear(&keeper->snapshot);
        keeper->snapshot = *snapshot;
        *snapshot = (Snapshot){0};
        keeper->finished = finished;
        keeping->changed = true;
    }
    pthread_mutex_unlock(&keeping->lock);
    snapshot_clear(snapshot);
}

SnapshotReader keeper_begin(FitKeeper *keeper)
{
    if (!keeper)
        return (SnapshotReader){0};
    pthread_mutex_lock(&keeper->keeping->lock);
    keeper->running = true;
    keeper->answered = keeper->keeping->request;
    keeper->keeping->running++;
    pthread_mutex_unlock(&keeper->keeping->lock);
    return keeper->finished ? (SnapshotReader){0} : snapshot_reader(&keeper->snapshot);
}

void keeper_keep_state(FitKeeper *keeper, Snapshot *state)
{
    answer(keeper, state, false);
}

void keeper_end(FitKeeper *keeper)
{
    if (!keeper)
        return;
    pthread_mutex_lock(&keeper->keeping->lock);
    keeper->keeping->awaited -= keeper_wants_state(keeper);
    keeper->keeping->running--;
    keeper->running = false;
    pthread_mutex_unlock(&keeper->keeping->lock);
}

void keeper_keep_fit(FitKeeper *keeper, size_t count, const Fit *fit)
{
    if (!keeper)
        return;
    Fit figures = fit_figures(fit);
    Snapshot snapshot = {0};
    SNAPSHOT_PUT(&snapshot, &figures, 1);
    snapshot_put_sparse(&snapshot, fit->coef, count);
    answer(keeper, &snapshot, true);
}

bool keeper_recall_fit(const FitKeeper *keeper, size_t count, Fit *fit)
{
    if (!keeper || !keeper->finished)
        return false;
    SnapshotReader reader = snapshot_reader(&keeper->snapshot);
    SNAPSHOT_GET(&reader, fit, 1);
    fit->coef = snapshot_get_sparse(&reader, count);
    fit->sums = NULL;
    if (reader.failed || reader.left)
        fit_clear(fit);
    return fit->coef;
}

void keeper_set_basis(FitKeeper *keeper, uint64_t basis)
{
    if (!keeper || keeper->basis == basis)
        return;
    pthread_mutex_lock(&keeper->keeping->lock);
    snapshot_clear(&keeper->snapshot);
    keeper->finished = false;
    keeper->basis = basis;
    pthread_mutex_unlock(&keeper->keeping->lock);
}

bool fit_or_recall(Fitter *fitter, Gram *gram, const FitTask *task, const FitMonitor *monitor,
                   Fit *fit, Fault *fault)
{
    if (keeper_recall_fit(task->keeper, task->count, fit))
        return true;
    if (!fitter(gram, task, monitor, fit, fault))
        return false;
    keeper_keep_fit(task->keeper, task->count, fit);
    return true;
}
