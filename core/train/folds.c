#include "core/train/folds.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Decider, decider_free)

static bool judge_blocks(Session *session, const Decider *decider, const Sample *held,
                         const Judge *judge, Fault *fault)
{
    const JobRunner *runner = session->runner;
    g_auto(DecisionBlock) block = {0};
    g_auto(Matrix) gathered = {0};
    size_t width = matrix_entries(&runner->x) / runner->x.rows;
    if (!decision_block_init(&block, held->classes, held->count, width, fault))
        return false;

    for (size_t first = 0, c = 0; first < held->count; first += block.capacity) {
        size_t count = MIN(block.capacity, held->count - first);
        if (!session_enter(session, session->done.stage, fault) ||
            !matrix_gather(&gathered, &runner->x, held->rows + first, count, fault))
            return false;
        AccelMatrix rows = matrix_view(&gathered);
        if (!decision_block_run(&block, decider, runner->accel, &rows, judge->need, fault))
            return false;
        for (size_t i = 0; i < count; i++) {
            while (first + i == held->class_start[c + 1])
                c++;
            judge->hear(judge->context, &(HeldRow){held->rows[first + i], c, &block, i});
        }
    }
    return true;
}

bool judge_rows(Session *session, const Machines *machines, const Sample *held, const Judge *judge,
                Fault *fault)
{
    DecisionFunctions functions = machines->functions;
    g_auto(Matrix) vectors = {0};
    if (!machines->qr) {
        if (!matrix_gather(&vectors, &session->runner->vectors, machines->source_row,
                           functions.vectors.rows, fault))
            return false;
        functions.vectors = matrix_view(&vectors);
    }
    g_autoptr(Decider) decider = decider_new(&functions, fault);
    return decider && judge_blocks(session, decider, held, judge, fault);
}

bool fold_open(Fold *fold, Session *session, size_t index, size_t count, Fault *fault)
{
    g_autofree uint32_t *dealt = sample_deal(&session->sample, count, session->spec->seed, fault);
    return dealt && sample_split(&session->sample, dealt, index, &fold->held, &fold->rest, fault) &&
           session_load(session, &fold->rest, fault);
}

void fold_clear(Fold *fold)
{
    sample_clear(&fold->held);
    sample_clear(&fold->rest);
}

bool fold_run(Session *session, size_t index, size_t count, const Judge *judge, Fault *fault)
{
    g_auto(Fold) fold = {0};
    g_auto(Machines) machines = {0};
    return (fold_open(&fold, session, index, count, fault) &&
            machines_train(&machines, session, &fold.rest, NULL, fault) &&
            judge_rows(session, &machines, &fold.held, judge, fault)) ||
           fault_prefix(fault, "%s, fold %zu of %zu", session->done.stage, index + 1, count);
}
