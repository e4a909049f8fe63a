#include "core/train/evaluate.h"

#include "accel/sizes.h"
#include "core/base/compare.h"
#include "core/base/memory.h"
#include "core/base/warning.h"
#include "core/predict/predictor.h"
#include "core/run/anomalies.h"
#include "core/train/boundary.h"
#include "core/train/fitted_rows.h"

#define MOST_TRAINING_ROWS_SCORED 1000
#define PERIODS 20

void evaluation_clear(Evaluation *evaluation)
{
    scored_rows_clear(&evaluation->scored);
    assessment_free(evaluation->assessment);
    g_free(evaluation->fold_scores);
}

static void record_row(void *context, const HeldRow *held)
{
    Evaluation *evaluation = context;
    const Dataset *train = held->run->train;
    const JobSpec *spec = held->run->spec;
    ScoredRow result = {
        train->y[held->row], .weight = row_weight(train, held->row), .row = held->row,
        .group = held->run->split.group ? held->run->split.group[held->row] + 1 : 0};
    if (svm_is_regression(spec->type)) {
        result.predicted = target_decode(spec->target, held->values[0]);
    } else {
        result.truth = svm_is_classifier(spec->type) || job_names_anomalies(spec)
                           ? held->class
                           : labels_find_number(&ONE_CLASS_LABELS, result.truth);
        result.predicted = decision_block_winner(held->block, held->in_block);
    }
    scored_rows_add(&evaluation->scored, result, held->block, held->in_block);
}

static DecisionNeed need_of(const Evaluation *evaluation, const JobRun *run, size_t rows)
{
    const JobSpec *spec = run->spec;
    if (svm_is_regression(spec->type))
        return DECIDE_VALUES;
    if (METRICS[spec->metric].ranks || spec->threshold.rule)
        return DECIDE_SIGNS;
    if (evaluation->only_for_score)
        return DECIDE_WINNER;
    return run->classes.count == 2 ? DECIDE_SIGNS
                                   : ranking_need((double)rows * (double)run->train->nonzeros);
}

bool evaluation_begin(Evaluation *evaluation, const JobRun *run, size_t rows, RowVisitor *recorder,
                      Fault *fault)
{
    bool ranked = !evaluation->only_for_score || METRICS[run->spec->metric].ranks;
    *recorder = (RowVisitor){need_of(evaluation, run, rows), record_row, .context = evaluation};
    return scored_rows_reserve(&evaluation->scored, rows, run->classes.count, ranked, fault);
}

/* Errors at neighbouring times are alike, so each period counts as one group. */
static bool group_by_period(ScoredRows *scored, const double *time, Fault *fault)
{
    if (!time)
        return true;
    g_autofree double *sorted = TRY_ARRAY(double, scored->count, fault);
    if (!sorted)
        return false;
    for (size_t i = 0; i < scored->count; i++)
        sorted[i] = time[scored->rows[i].row];
    qsort(sorted, scored->count, sizeof *sorted, compare_doubles);
    for (ScoredRow *row = scored->rows; row < scored->rows + scored->count; row++) {
        row->group = 1;
        while (row->group < PERIODS &&
               time[row->row] >= sorted[row->group * scored->count / PERIODS])
            row->group++;
    }
    return true;
}

/* Over all periods together, r2 would get credit for a trend that no period's model foresaw. */
static Estimate r2_within_periods(const Evaluation *evaluation, size_t folds)
{
    double sum = 0, count = 0;
    for (const double *r2 = evaluation->fold_scores; r2 < evaluation->fold_scores + folds; r2++) {
        sum += isfinite(*r2) ? *r2 : 0;
        count += isfinite(*r2) != 0;
    }
    return count > 0 ? r2_moved_to(evaluation->estimate, sum / count) : evaluation->estimate;
}

static bool conclude(Evaluation *evaluation, JobRun *run, const char *source, Fault *fault)
{
    const Labels *labels = &run->classes.labels;
    const ScoredRows *scored = &evaluation->scored;
    Metric metric = run->spec->metric;
    evaluation->assessment = assessment_new(labels);
    for (size_t i = 0; i < scored->count; i++)
        assessment_add(evaluation->assessment, &scored->rows[i]);
    Baseline baseline;
    if (!assessment_finish(evaluation->assessment, scored->rows, scored->count, fault) ||
        !metric_baseline(metric, labels, scored->rows, scored->count, &baseline, fault))
        return false;
    evaluation->source = source;
    evaluation->estimate = assessment_estimate(evaluation->assessment, metric);
    if (metric == METRIC_R2 && evaluation->fold_scores && run->split.time)
        evaluation->estimate = r2_within_periods(evaluation, run->spec->folds);
    evaluation->baseline = baseline.score;
    double score = evaluation->estimate.score;
    if (isfinite(score) && metric_is_no_better(metric, score, baseline.score))
        warning_add(run->warnings, WARN_NO_BETTER_THAN_BASELINE,
                    "by %s the %s is %.4g, and always predicting %s gives %.4g", source,
                    METRICS[metric].name, score, baseline.constant, baseline.score);
    return true;
}

/* A fold's own model has not had its boundary moved. */
static bool apply_threshold(Evaluation *evaluation, const JobRun *run, size_t folds, Fault *fault)
{
    return !run->spec->threshold.rule ||
           boundary_fit(run->spec, &run->classes.labels, evaluation->scored.rows,
                        evaluation->scored.count, folds, &evaluation->boundary, fault);
}

static bool score_each_fold(Evaluation *evaluation, const JobRun *run, Fault *fault)
{
    const ScoredRows *scored = &evaluation->scored;
    size_t folds = run->spec->folds;
    evaluation->fold_scores = g_new(double, folds);
    for (size_t index = 0, first = 0, end = 0; index < folds; index++, first = end) {
        while (end < scored->count && scored->rows[end].fold == index)
            end++;
        if (!metric_score(run->spec->metric, &run->classes.labels, scored->rows + first,
                          end - first, &evaluation->fold_scores[index], fault))
            return false;
    }
    return true;
}

bool evaluate_folds(Evaluation *evaluation, JobRun *run, const FittedSvm *svm,
                    const RowVisitor *also, Fault *fault)
{
    RowVisitor visitor;
    if (!evaluation_begin(evaluation, run, run->split.rows->count, &visitor, fault) ||
        !run_enter(run, "validating", fault))
        return false;
    visitor.next = also;
    if (also && also->need == DECIDE_VALUES)
        visitor.need = DECIDE_VALUES;
    ScoredRows *scored = &evaluation->scored;
    size_t folds = run->spec->folds;
    g_auto(SvmBatch) batch = {0};
    for (size_t index = 0; index < folds; index++) {
        size_t first = scored->count;
        if (!fold_run(run, svm, index, folds, &batch, &visitor, fault))
            return false;
        for (size_t i = first; i < scored->count; i++)
            scored->rows[i].fold = index;
    }
    return apply_threshold(evaluation, run, folds, fault) &&
           score_each_fold(evaluation, run, fault) &&
           group_by_period(scored, run->split.time, fault) &&
           conclude(evaluation, run, "cross_validation", fault);
}

static bool record_rows(Evaluation *evaluation, JobRun *run, const FittedSvm *svm,
                        const RowSet *held, Fault *fault)
{
    RowVisitor visitor;
    return evaluation_begin(evaluation, run, held->count, &visitor, fault) &&
           decide_rows(run, svm, held, &visitor, fault);
}

bool evaluate_holdout(Evaluation *evaluation, JobRun *run, const FittedSvm *svm, Fault *fault)
{
    return run_enter(run, "testing", fault) &&
           record_rows(evaluation, run, svm, &run->holdout, fault) &&
           group_by_period(&evaluation->scored, run->split.time, fault) &&
           conclude(evaluation, run, "holdout", fault);
}

/* The solver's sums give no class scores. */
bool evaluate_training_rows(Evaluation *evaluation, JobRun *run, const FittedSvm *svm, Fault *fault)
{
    const RowSet *all = &run->rows;
    g_autofree uint32_t *part =
        assign_folds(all, divide_up(all->count, MOST_TRAINING_ROWS_SCORED), run->spec->seed, fault);
    g_auto(Fold) fold = {0};
    RowVisitor visitor;
    evaluation->only_for_score = run->classes.count > 2;
    if (!part || !row_set_split(all, part, 0, &fold.held, &fold.rest, fault) ||
        !evaluation_begin(evaluation, run, fold.held.count, &visitor, fault))
        return false;
    evaluation->scored.count = score_fitted_rows(run, svm, &fold.held, evaluation->scored.rows);
    return (!fold.held.count || decide_rows(run, svm, &fold.held, &visitor, fault)) &&
           conclude(evaluation, run, "the training rows", fault);
}

bool evaluate_at_boundary(JobRun *run, const FittedSvm *svm, const RowSet *held, double *boundary,
                          double *score, Fault *fault)
{
    g_auto(Evaluation) evaluation = {.only_for_score = true, .boundary = *boundary};
    const ScoredRows *scored = &evaluation.scored;
    if (!record_rows(&evaluation, run, svm, held, fault) ||
        (isnan(*boundary) && !apply_threshold(&evaluation, run, 1, fault)))
        return false;
    *boundary = evaluation.boundary;
    for (size_t i = 0; run->spec->threshold.rule && i < scored->count; i++)
        scored->rows[i].predicted = scored->rows[i].decision <= *boundary;
    return metric_score(run->spec->metric, &run->classes.labels, scored->rows, scored->count, score,
                        fault);
}

bool evaluate_trial(JobRun *run, const FittedSvm *svm, const RowSet *held, double *score,
                    Fault *fault)
{
    return evaluate_at_boundary(run, svm, held, &(double){NAN}, score, fault);
}

bool score_dataset(ScoredRows *scored, JobRun *run, const Model *model, const Dataset *rows,
                   bool exact_values, json_t *warnings, Fault *fault)
{
    PredictOptions options = {.accel = run->workspace->accel,
                              .decision_values = exact_values,
                              .scored = scored,
                              .monitor = run_monitor(run)};
    g_auto(Predictor) predictor = {0};
    if (!predictor_init(&predictor, model, rows, &options, 0, 0, fault) ||
        !predictor_run(&predictor, NULL, NULL, fault))
        return false;

    size_t i;
    json_t *warning; /* those about the rows' shape were given at submission */
    json_array_foreach (predictor.warnings, i, warning)
        if (warnings && warning_is(warning, WARN_UNKNOWN_LABELS) && !job_names_anomalies(run->spec))
            json_array_append(warnings, warning);
    if (job_names_anomalies(run->spec))
        mark_anomalies(run->spec, predictor.rows, scored->rows, scored->count);
    return true;
}

/* It scores the model's bytes, so the score is the one that a user's predictions will have. */
bool evaluate_dataset(Evaluation *evaluation, JobRun *run, GBytes *model, const Dataset *test,
                      Fault *fault)
{
    if (!run_enter(run, "testing", fault))
        return false;
    g_autoptr(Model) opened = model_open(model, fault);
    if (!opened ||
        !score_dataset(&evaluation->scored, run, opened, test, false, run->warnings, fault))
        return fault_prefix(fault, "test_dataset");
    return conclude(evaluation, run, "test_dataset", fault);
}
