#include "core/train/evaluate.h"

#include <string.h>

#include "accel/sizes.h"
#include "core/base/memory.h"
#include "core/base/warning.h"
#include "core/evaluate/report.h"
#include "core/predict/predictor.h"
#include "core/train/fitted_rows.h"

#define MOST_TRAINING_ROWS_SCORED 1000

void evaluation_clear(Evaluation *evaluation)
{
    g_free(evaluation->scored);
    g_free(evaluation->card);
    g_free(evaluation->fold_scores);
}

static void record_row(void *context, const HeldRow *held)
{
    Evaluation *evaluation = context;
    const Dataset *train = held->run->train;
    SvmType type = held->run->spec->type;
    double decision = held->values[0];
    ScoredRow result = {train->y[held->row], decision, decision, row_weight(train, held->row)};
    if (!svm_is_regression(type)) {
        result.truth = svm_is_classifier(type)
                           ? held->class
                           : labels_find_number(&ONE_CLASS_LABELS, result.truth);
        result.predicted = decision_block_winner(held->block, held->in_block);
    }
    evaluation->scored[evaluation->count++] = result;
}

/* Of a classifier's figures, only the ROC curve of two classes depends on the decision values. */
static RowVisitor recorder(Evaluation *evaluation, const JobRun *run)
{
    bool has_curve = run->classes.count == 2 &&
                     (!evaluation->only_for_score || run->spec->metric == METRIC_ROC_AUC);
    DecisionNeed need = svm_is_regression(run->spec->type) ? DECIDE_VALUES
                        : has_curve                        ? DECIDE_SIGNS
                                                           : DECIDE_WINNER;
    return (RowVisitor){need, record_row, .context = evaluation};
}

static double score_of(const JobRun *run, ScoredRow *scored, size_t count)
{
    g_autoptr(Scorecard) card = report_scorecard(&run->classes.labels, scored, count);
    return METRICS[run->spec->metric].of(card);
}

static bool conclude(Evaluation *evaluation, JobRun *run, const char *source, Fault *fault)
{
    const Labels *labels = &run->classes.labels;
    Metric metric = run->spec->metric;
    g_autofree ScoredRow *scratch = TRY_ARRAY(ScoredRow, evaluation->count, fault);
    if (!scratch)
        return false;
    memcpy(scratch, evaluation->scored, evaluation->count * sizeof *scratch);
    Baseline baseline = metric_baseline(metric, labels, scratch, evaluation->count);
    evaluation->source = source;
    evaluation->card = report_scorecard(labels, evaluation->scored, evaluation->count);
    evaluation->score = METRICS[metric].of(evaluation->card);
    evaluation->baseline = baseline.score;
    if (isfinite(evaluation->score) &&
        metric_is_no_better(metric, evaluation->score, baseline.score))
        warning_add(run->warnings, WARN_NO_BETTER_THAN_BASELINE,
                    "by %s the %s is %.4g, and always predicting %s gives %.4g", source,
                    METRICS[metric].name, evaluation->score, baseline.constant, baseline.score);
    return true;
}

bool evaluate_folds(Evaluation *evaluation, JobRun *run, const FittedSvm *svm,
                    const RowVisitor *also, Fault *fault)
{
    RowVisitor visitor = recorder(evaluation, run);
    visitor.next = also;
    if (also && also->need == DECIDE_VALUES)
        visitor.need = DECIDE_VALUES;
    evaluation->scored = TRY_ARRAY(ScoredRow, run->rows.count, fault);
    if (!evaluation->scored || !run_enter(run, "validating", fault))
        return false;
    size_t folds = run->spec->folds;
    evaluation->fold_scores = g_new(double, folds);
    for (size_t index = 0; index < folds; index++) {
        size_t first = evaluation->count;
        if (!fold_run(run, svm, index, folds, &visitor, fault))
            return false;
        evaluation->fold_scores[index] =
            score_of(run, evaluation->scored + first, evaluation->count - first);
    }
    return conclude(evaluation, run, "cross_validation", fault);
}

static bool record_rows(Evaluation *evaluation, JobRun *run, const FittedSvm *svm,
                        const RowSet *held, Fault *fault)
{
    RowVisitor visitor = recorder(evaluation, run);
    evaluation->scored = TRY_ARRAY(ScoredRow, held->count, fault);
    return evaluation->scored && decide_rows(run, svm, held, &visitor, fault);
}

bool evaluate_holdout(Evaluation *evaluation, JobRun *run, const FittedSvm *svm, Fault *fault)
{
    return run_enter(run, "testing", fault) &&
           record_rows(evaluation, run, svm, &run->holdout, fault) &&
           conclude(evaluation, run, "holdout", fault);
}

bool evaluate_training_rows(Evaluation *evaluation, JobRun *run, const FittedSvm *svm, Fault *fault)
{
    const RowSet *all = &run->rows;
    g_autofree uint32_t *part =
        assign_folds(all, divide_up(all->count, MOST_TRAINING_ROWS_SCORED), run->spec->seed, fault);
    g_auto(Fold) fold = {0};
    if (!part || !row_set_split(all, part, 0, &fold.held, &fold.rest, fault))
        return false;
    evaluation->scored = TRY_ARRAY(ScoredRow, fold.held.count, fault);
    if (!evaluation->scored)
        return false;
    evaluation->count = score_fitted_rows(run, svm, &fold.held, evaluation->scored);
    RowVisitor visitor = recorder(evaluation, run);
    return (!fold.held.count || decide_rows(run, svm, &fold.held, &visitor, fault)) &&
           conclude(evaluation, run, "the training rows", fault);
}

bool evaluate_trial(JobRun *run, const FittedSvm *svm, const RowSet *held, double *score,
                    Fault *fault)
{
    g_auto(Evaluation) evaluation = {.only_for_score = true};
    if (!record_rows(&evaluation, run, svm, held, fault))
        return false;
    *score = score_of(run, evaluation.scored, evaluation.count);
    return true;
}

/* It scores the model's bytes, so the score is the one that a user's predictions will have. */
bool evaluate_dataset(Evaluation *evaluation, JobRun *run, GBytes *model, const Dataset *test,
                      Fault *fault)
{
    if (!run_enter(run, "testing", fault))
        return false;
    g_autoptr(Model) opened = model_open(model, fault);
    PredictOptions options = {.accel = run->workspace->accel, .monitor = run_monitor(run)};
    g_auto(Predictor) predictor = {0};
    if (!opened || !predictor_init(&predictor, opened, test, &options, 0, 0, fault))
        return fault_prefix(fault, "test_dataset");
    size_t rows = predictor.rows->x.rows;
    predictor.scored = evaluation->scored = TRY_ZEROS(ScoredRow, rows, fault);
    if (!predictor.scored || !predictor_run(&predictor, NULL, NULL, fault))
        return fault_prefix(fault, "test_dataset");

    size_t i;
    json_t *warning; /* those about the rows' shape were given at submission */
    json_array_foreach (predictor.warnings, i, warning)
        if (warning_is(warning, WARN_UNKNOWN_LABELS))
            json_array_append(run->warnings, warning);
    for (size_t row = 0; row < rows; row++)
        if (evaluation->scored[row].weight > 0)
            evaluation->scored[evaluation->count++] = evaluation->scored[row];
    return conclude(evaluation, run, "test_dataset", fault);
}
