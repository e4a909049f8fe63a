#include "core/train/folds.h"

#include "core/run/anomalies.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Decider, decider_free)

static bool decide_blocks(JobRun *run, const DecisionFunctions *functions, const RowSet *held,
                          const RowVisitor *visitor, Fault *fault)
{
    const Workspace *workspace = run->workspace;
    g_auto(DecisionBlock) block = {0};
    g_auto(Matrix) gathered = {0};
    size_t width = matrix_length(&workspace->x) / workspace->x.rows;
    g_autoptr(Decider) decider = decider_new(functions, fault);
    if (!decider || !decision_block_init(&block, functions, held->count, width, fault))
        return false;

    for (size_t first = 0, c = 0; first < held->count; first += block.capacity) {
        size_t count = MIN(block.capacity, held->count - first);
        if (!run_enter(run, run->done.stage, fault) ||
            (!held->values &&
             !matrix_gather(&gathered, &workspace->x, held->rows + first, count, fault)))
            return false;
        AccelMatrix rows =
            held->values ? matrix_slice(held->values, first, count) : matrix_view(&gathered);
        if (!decision_block_run(&block, decider, workspace->accel, &rows, visitor->need, fault))
            return false;
        for (size_t i = 0; i < count; i++) {
            while (first + i == held->class_start[c + 1])
                c++;
            HeldRow row = {run, held->rows[first + i],         c, &block,
                           i,   block.values + i * block.pairs};
            for (const RowVisitor *each = visitor; each; each = each->next)
                if (each->visit)
                    each->visit(each->context, &row);
        }
    }
    return true;
}

bool decide_rows(JobRun *run, const FittedSvm *svm, const RowSet *held, const RowVisitor *visitor,
                 Fault *fault)
{
    DecisionFunctions functions = svm->functions;
    g_auto(Matrix) vectors = {0};
    if (svm->source) {
        if (!matrix_gather(&vectors, svm->source, svm->source_row, functions.vectors.rows, fault))
            return false;
        functions.vectors = matrix_view(&vectors);
    }
    return decide_blocks(run, &functions, held, visitor, fault);
}

bool fold_can_train(const Fold *fold, const JobRun *run)
{
    return job_names_anomalies(run->spec) ? row_set_class_size(&fold->rest, 0) : fold->rest.count;
}

bool fold_load(Fold *fold, JobRun *run, Fault *fault)
{
    if (!fold_can_train(fold, run))
        return fault_set(fault, ERR_TOO_FEW_ROWS, "there are no normal rows to learn from");
    if (job_names_anomalies(run->spec))
        fold->rest.count = fold->rest.class_start[2] = fold->rest.class_start[1];
    return run_load(run, &fold->rest, fault);
}

bool fold_open(Fold *fold, JobRun *run, size_t index, size_t count, Fault *fault)
{
    return split_fold(&run->split, index, count, &fold->held, &fold->rest, fault) &&
           fold_load(fold, run, fault);
}

void fold_clear(Fold *fold)
{
    row_set_clear(&fold->held);
    row_set_clear(&fold->rest);
}

static bool visit_fold(JobRun *run, const FittedSvm *svm, const RowSet *held,
                       const RowVisitor *visitor, Fault *fault)
{
    bool done = decide_rows(run, svm, held, visitor, fault);
    for (const RowVisitor *each = visitor; done && each; each = each->next)
        done = !each->visit_fold || each->visit_fold(each->context, run, svm, held, fault);
    return done;
}

bool fold_run(JobRun *run, const FittedSvm *whole, size_t index, size_t count, SvmBatch *batch,
              const RowVisitor *visitor, Fault *fault)
{
    g_auto(Fold) fold = {0};
    g_auto(FittedSvm) svm = {0};
    return (svm_batch_folds(batch, run, index, count, whole, fault) &&
            fold_open(&fold, run, index, count, fault) &&
            svm_batch_train(batch, index, &svm, run, &fold.rest, whole, fault) &&
            visit_fold(run, &svm, &fold.held, visitor, fault)) ||
           fault_prefix(fault, "%s, fold %zu of %zu", run->done.stage, index + 1, count);
}
