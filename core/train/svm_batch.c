#include "core/train/svm_batch.h"

#include "core/train/folds.h"
#include "core/train/solver.h"

#define ENOUGH_FITS 256 /* to keep a large GPU busy */
/* The values in the copies of the matrix that folds with their own preprocessing need. */
#define MOST_COPIED_VALUES (16 << 20)

void svm_batch_clear(SvmBatch *batch)
{
    for (size_t s = 0; s < batch->end - batch->first; s++)
        fitted_svm_clear(&batch->svms[s]);
    batch->first = batch->end;
    batch->fitted = false;
    batch->seconds_each = 0;
}

size_t svm_batch_limit(const JobRun *run)
{
    if (!run->workspace->accel->plugin->smo || !job_solver(run->spec)->fit_together)
        return 1;
    return CLAMP(ENOUGH_FITS / class_pairs(run->rows.classes), 1, MOST_SVMS_TOGETHER);
}

static bool fit(SvmBatch *batch, JobRun *run, size_t turn, const SvmRequest *requests, size_t count,
                const FittedSvm *warm, Fault *fault)
{
    if (count < 2)
        return true;
    double began_s = run_elapsed_s(run);
    batch->first = turn;
    batch->end = turn + count;
    batch->fitted = fitted_svms_train(batch->svms, run, requests, count, warm, fault);
    batch->seconds_each = (run_elapsed_s(run) - began_s) / (double)count;
    return batch->fitted || run->out_of_time ||
           (fault->kind != FAULT_CANCELLED && fault->kind != FAULT_DEVICE);
}

bool svm_batch_specs(SvmBatch *batch, JobRun *run, size_t turn, const JobSpec *specs, size_t count,
                     const RowSet *set, Fault *fault)
{
    if (turn < batch->end)
        return true;
    svm_batch_clear(batch);
    SvmRequest requests[MOST_SVMS_TOGETHER];
    count = MIN(count, svm_batch_limit(run));
    for (size_t s = 0; s < count; s++)
        requests[s] = (SvmRequest){&specs[s], run->workspace, set};
    return fit(batch, run, turn, requests, count, NULL, fault);
}

typedef struct {
    size_t count;
    Fold folds[MOST_SVMS_TOGETHER];
    Workspace *own[MOST_SVMS_TOGETHER]; /* or NULL, for a fold that the run's workspace suits */
    SvmRequest requests[MOST_SVMS_TOGETHER];
} OpenFolds;

static void open_folds_clear(OpenFolds *open)
{
    for (size_t f = 0; f < MOST_SVMS_TOGETHER; f++) {
        fold_clear(&open->folds[f]);
        workspace_free(open->own[f]);
    }
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(OpenFolds, open_folds_clear)

/* The first fold takes the run's workspace. One that cannot be opened will say why in its turn. */
static bool add_fold(OpenFolds *open, JobRun *run, size_t index, size_t folds)
{
    size_t f = open->count;
    Workspace *usual = run->workspace;
    if (f)
        run->workspace = open->own[f] = workspace_new(usual->accel);
    bool opened = fold_open(&open->folds[f], run, index, folds, &(Fault){0});
    run->workspace = usual;
    if (opened && f && workspace_has_same_rows(open->own[f], usual))
        g_clear_pointer(&open->own[f], workspace_free);
    open->requests[f] =
        (SvmRequest){run->spec, open->own[f] ? open->own[f] : usual, &open->folds[f].rest};
    open->count += opened;
    return opened;
}

/* Each fold fits its own preprocessing, if there is any. */
static size_t most_folds(const JobRun *run)
{
    const Workspace *workspace = run->workspace;
    size_t values = matrix_length(&workspace->x), limit = svm_batch_limit(run);
    bool copied = workspace->scaler.count || run->train->table;
    return copied ? MIN(limit, 1 + MOST_COPIED_VALUES / (values + 1)) : limit;
}

bool svm_batch_folds(SvmBatch *batch, JobRun *run, size_t turn, size_t folds, const FittedSvm *warm,
                     Fault *fault)
{
    if (turn < batch->end)
        return true;
    svm_batch_clear(batch);
    size_t wanted = MIN(folds - turn, most_folds(run));
    g_auto(OpenFolds) open = {0};
    while (wanted > 1 && open.count < wanted && add_fold(&open, run, turn + open.count, folds))
        continue;
    return fit(batch, run, turn, open.requests, open.count, warm, fault);
}

bool svm_batch_train(SvmBatch *batch, size_t turn, FittedSvm *svm, JobRun *run, const RowSet *set,
                     const FittedSvm *warm, Fault *fault)
{
    if (!batch->fitted)
        return fitted_svm_train(svm, run, set, warm, fault);
    *svm = batch->svms[turn - batch->first];
    batch->svms[turn - batch->first] = (FittedSvm){0};
    svm->source = &run->workspace->vectors; /* which is now as its own was */
    return true;
}
