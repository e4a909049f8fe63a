#include "core/train/folds.h"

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
            !matrix_gather(&gathered, &workspace->x, held->rows + first, count, fault))
            return false;
        AccelMatrix rows = matrix_view(&gathered);
        if (!decision_block_run(&block, decider, workspace->accel, &rows, visitor->need, fault))
            return false;
        for (size_t i = 0; i < count; i++) {
            while (first + i == held->class_start[c + 1])
                c++;
            HeldRow row = {run, held->rows[first + i],         c, &block,
                           i,   block.values + i * block.pairs};
            for (const RowVisitor *each = visitor; each; each = each->next)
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

bool fold_open(Fold *fold, JobRun *run, size_t index, size_t count, Fault *fault)
{
    g_autofree uint32_t *assigned = assign_folds(&run->rows, count, run->spec->seed, fault);
    return assigned &&
           row_set_split(&run->rows, assigned, index, &fold->held, &fold->rest, fault) &&
           run_load(run, &fold->rest, fault);
}

void fold_clear(Fold *fold)
{
    row_set_clear(&fold->held);
    row_set_clear(&fold->rest);
}

bool fold_run(JobRun *run, const FittedSvm *whole, size_t index, size_t count,
              const RowVisitor *visitor, Fault *fault)
{
    g_auto(Fold) fold = {0};
    g_auto(FittedSvm) svm = {0};
    return (fold_open(&fold, run, index, count, fault) &&
            fitted_svm_train(&svm, run, &fold.rest, whole, fault) &&
            decide_rows(run, &svm, &fold.held, visitor, fault)) ||
           fault_prefix(fault, "%s, fold %zu of %zu", run->done.stage, index + 1, count);
}
