#include "core/train/evaluate.h"

#include <string.h>

#include "accel/sizes.h"
#include "core/data/warning.h"
#include "core/train/folds.h"
#include "core/model/memory.h"
#include "core/model/predict.h"
#include "core/model/report.h"

#define MOST_TRAINING_ROWS_SCORED 1000

void evaluation_clear(Evaluation *evaluation)
{
    g_free(evaluation->verdicts);
    json_decref(evaluation->score);
    *evaluation = (Evaluation){0};
}

typedef struct {
    const Session *session;
    Evaluation *evaluation;
    Judge judge;
} Recorder;

static void record_verdict(void *context, const HeldRow *held)
{
    const Recorder *recorder = context;
    const Dataset *train = recorder->session->train;
    SvmType type = recorder->session->spec->type;
    double decision = held->block->values[held->in_block * held->block->pairs];
    Verdict verdict = {train->y[held->row], decision, decision, row_weight(train, held->row)};
    if (!svm_is_regression(type)) {
        verdict.truth = svm_is_classifier(type)
                            ? held->class
                            : labels_find_number(&ONE_CLASS_LABELS, verdict.truth);
        verdict.predicted = decision_block_winner(held->block, held->in_block);
    }
    recorder->evaluation->verdicts[recorder->evaluation->count++] = verdict;
}

static bool recorder_init(Recorder *recorder, const Session *session, Evaluation *evaluation,
                          size_t rows, Fault *fault)
{
    DecisionNeed need = svm_is_regression(session->spec->type) ? DECIDE_VALUES : DECIDE_SIGNS;
    *recorder = (Recorder){session, evaluation, {need, record_verdict, recorder}};
    evaluation->verdicts = TRY_ARRAY(Verdict, rows, fault);
    return evaluation->verdicts;
}

static json_t *score_of(const Session *session, Verdict *verdicts, size_t count)
{
    json_auto_t *metrics = verdicts_metrics(&session->classes.labels, verdicts, count);
    return json_incref(json_object_get(metrics, METRIC_NAMES[session->spec->metric]));
}

static bool conclude(Evaluation *evaluation, Session *session, const char *source, Fault *fault)
{
    const Labels *labels = &session->classes.labels;
    Metric metric = session->spec->metric;
    g_autofree Verdict *scratch = TRY_ARRAY(Verdict, evaluation->count, fault);
    if (!scratch)
        return false;
    memcpy(scratch, evaluation->verdicts, evaluation->count * sizeof *scratch);
    Baseline baseline = metric_baseline(metric, labels, scratch, evaluation->count);
    json_t *metrics = verdicts_metrics(labels, evaluation->verdicts, evaluation->count);
    json_t *score = json_object_get(metrics, METRIC_NAMES[metric]);
    if (json_is_number(score) &&
        metric_is_no_better(metric, json_number_value(score), baseline.score))
        warning_add(session->warnings, "no_better_than_baseline",
                    "by %s the %s is %.4g, and always predicting %s gives %.4g", source,
                    METRIC_NAMES[metric], json_number_value(score), baseline.constant,
                    baseline.score);
    evaluation->source = source;
    evaluation->score = json_pack("{ss so* sO so so}",                              //
                                  "metric", METRIC_NAMES[metric],                   //
                                  "positive", metric_positive_json(metric, labels), //
                                  "score", score,                                   //
                                  "baseline", number_json(baseline.score),          //
                                  "metrics", metrics);
    return true;
}

bool evaluate_folds(Evaluation *evaluation, Session *session, Fault *fault)
{
    Recorder recorder;
    if (!recorder_init(&recorder, session, evaluation, session->sample.count, fault) ||
        !session_enter(session, "validating", fault))
        return false;
    json_auto_t *scores = json_array();
    size_t folds = session->spec->folds;
    for (size_t index = 0; index < folds; index++) {
        size_t first = evaluation->count;
        if (!fold_run(session, index, folds, &recorder.judge, fault))
            return false;
        json_array_append_new(
            scores, score_of(session, evaluation->verdicts + first, evaluation->count - first));
    }
    if (!conclude(evaluation, session, "cross_validation", fault))
        return false;
    json_object_set_new(evaluation->score, "folds", json_integer(folds));
    json_object_set(evaluation->score, "scores", scores);
    return true;
}

static bool record_rows(Evaluation *evaluation, Session *session, const Machines *machines,
                        const Sample *held, Fault *fault)
{
    Recorder recorder;
    return recorder_init(&recorder, session, evaluation, held->count, fault) &&
           judge_rows(session, machines, held, &recorder.judge, fault);
}

bool evaluate_holdout(Evaluation *evaluation, Session *session, const Machines *machines,
                      Fault *fault)
{
    return session_enter(session, "testing", fault) &&
           record_rows(evaluation, session, machines, &session->holdout, fault) &&
           conclude(evaluation, session, "holdout", fault);
}

bool evaluate_training_rows(Evaluation *evaluation, Session *session, const Machines *machines,
                            Fault *fault)
{
    const Sample *all = &session->sample;
    g_autofree uint32_t *part = sample_deal(all, divide_up(all->count, MOST_TRAINING_ROWS_SCORED),
                                            session->spec->seed, fault);
    g_auto(Fold) fold = {0};
    return part && sample_split(all, part, 0, &fold.held, &fold.rest, fault) &&
           record_rows(evaluation, session, machines, &fold.held, fault) &&
           conclude(evaluation, session, "the training rows", fault);
}

json_t *evaluate_trial(Session *session, const Machines *machines, const Sample *held, Fault *fault)
{
    g_auto(Evaluation) evaluation = {0};
    if (!record_rows(&evaluation, session, machines, held, fault))
        return NULL;
    return score_of(session, evaluation.verdicts, evaluation.count);
}

/* It judges the model's bytes, so the score is the one that a user's predictions will have. */
bool evaluate_dataset(Evaluation *evaluation, Session *session, GBytes *model, const Dataset *test,
                      Fault *fault)
{
    if (!session_enter(session, "testing", fault))
        return false;
    g_autoptr(Model) opened = model_open(model, fault);
    PredictOptions options = {
        .accel = session->runner->accel, .verdicts = true, .monitor = session_monitor(session)};
    g_auto(Prediction) prediction = {0};
    if (!opened || !model_predict(opened, test, &options, &prediction, fault))
        return fault_prefix(fault, "test_dataset");

    size_t i;
    json_t *warning; /* those about the rows' shape were given at submission */
    json_array_foreach (prediction.warnings, i, warning)
        if (warning_is(warning, "unknown_labels"))
            json_array_append(session->warnings, warning);
    evaluation->verdicts = g_steal_pointer(&prediction.verdicts);
    for (size_t row = 0; row < prediction.rows; row++)
        if (evaluation->verdicts[row].weight > 0)
            evaluation->verdicts[evaluation->count++] = evaluation->verdicts[row];
    return conclude(evaluation, session, "test_dataset", fault);
}

json_t *evaluation_report(Evaluation *evaluation, const Session *session,
                          const Calibration *calibration)
{
    json_t *report = json_pack("{ss sb sO}", "source", evaluation->source, "tuned_on_these_rows",
                               false, "metrics", json_object_get(evaluation->score, "metrics"));
    const Sigmoid *sigmoid = calibration->b ? &(Sigmoid){*calibration->a, *calibration->b} : NULL;
    json_object_update_new(report, verdicts_charts(&session->classes.labels, evaluation->verdicts,
                                                   evaluation->count, sigmoid));
    return report;
}
