#include "core/promote/promotion.h"

#include <math.h>

#include "core/base/memory.h"
#include "core/base/warning.h"
#include "core/job/refusal.h"
#include "core/model/fingerprints.h"
#include "core/promote/chance.h"
#include "core/promote/contest.h"

#define MOST_CHANCE 1e-4
#define LABEL_CHECK_FOLDS 3

bool promotion_check(JobSpec *spec, Fault *fault)
{
    if (!job_gives(spec, "promote"))
        return true;
    if (!spec->promote_alias)
        return job_refuse(fault, ERR_MISSING_PARAMETER, "promote", "alias",
                          "\"promote\" needs an \"alias\"");
    if (spec->kernel.type == ACCEL_PRECOMPUTED)
        return job_refuse(fault, ERR_INVALID_PARAMETER, "promote", NULL,
                          "rows of a precomputed kernel suit only one training set, so two models "
                          "cannot be compared on them");
    if (spec->metric == METRIC_RECALL)
        return job_refuse(fault, ERR_INVALID_PARAMETER, "metric", NULL,
                          "no model can beat the baseline's recall: promote by f1 or "
                          "balanced_accuracy");
    if (spec->holdout == 0 && !spec->test_dataset) {
        job_refuse(fault, ERR_NO_UNSEEN_ROWS, "promote", NULL,
                   "\"promote\" needs rows that the job's model does not train on");
        return fault_advise(fault, "Add \"holdout\": 0.2, or a \"test_dataset\".");
    }
    /* A test set cannot vouch for the training labels: a smooth fit of noise may well happen to
     * divide its clusters rightly. */
    if (spec->test_dataset && !spec->folds && !spec->search.wanted && spec->type != SVM_ONE_CLASS)
        spec->folds = LABEL_CHECK_FOLDS;
    return true;
}

static const char *task_of(SvmType type)
{
    return svm_is_classifier(type)   ? "classifies"
           : svm_is_regression(type) ? "predicts a number"
           : type == SVM_ONE_CLASS   ? "finds outliers"
                                     : "clusters";
}

static bool check_same_task(const JobSpec *spec, const Dataset *train, Fault *fault)
{
    const Model *live = spec->live_model;
    const char *alias = spec->promote_alias;
    if (!g_str_equal(task_of(live->type), task_of(spec->type)))
        return job_refuse(fault, ERR_UNSUITABLE_MODEL, "promote", NULL,
                          "the live model of \"%s\" %s, and this job's %s", alias,
                          task_of(live->type), task_of(spec->type));
    if (!live->table != !train->table || live->functions.kernel.type == ACCEL_PRECOMPUTED)
        return job_refuse(fault, ERR_UNSUITABLE_MODEL, "promote", NULL,
                          "the live model of \"%s\" takes %s, and this job's does not", alias,
                          live->table    ? "named columns"
                          : train->table ? "numbered features"
                                         : "a precomputed kernel");
    const char *label = live->table ? live->table->label : NULL;
    return !label || !train->table->label || g_ascii_strcasecmp(label, train->table->label) == 0 ||
           job_refuse(fault, ERR_UNSUITABLE_MODEL, "promote", NULL,
                      "the live model of \"%s\" predicts \"%s\", and this job's \"%s\"", alias,
                      label, train->table->label);
}

bool promotion_check_live_model(const JobSpec *spec, const Dataset *train, json_t *warnings,
                                Fault *fault)
{
    if (!spec->live_model)
        return true;
    if (!check_same_task(spec, train, fault))
        return fault_advise(fault, "Use another alias, or move this one yourself.");
    if (spec->live_model->fingerprints)
        return true;
    if (!spec->test_dataset) {
        job_refuse(
            fault, ERR_NO_UNSEEN_ROWS, "promote", NULL,
            "the live model of \"%s\" does not record which rows it was trained on, so it may "
            "have seen the holdout",
            spec->promote_alias);
        return fault_advise(fault, "Give a test_dataset of rows that it has not seen.");
    }
    warning_add(
        warnings, WARN_UNKNOWN_TRAINING_ROWS,
        "the live model of \"%s\" does not record which rows it was trained on, so only its "
        "support vectors are checked against the test_dataset",
        spec->promote_alias);
    return true;
}

typedef struct {
    Metric metric;
    size_t rows;
    double score; /* these four are on those rows */
    double live_score;
    Baseline baseline;
    double chance;       /* see chance.h */
    double folds_chance; /* the same for the labels that it learnt from; 0 after a holdout */
} Evidence;

/* A cross-validation's own groups may be periods of time, which are too few to test by. */
static bool find_folds_chance(const JobRun *run, const ScoredRows *scored, double *chance,
                              Fault *fault)
{
    g_autofree ScoredRow *rows = TRY_ARRAY(ScoredRow, scored->count, fault);
    if (!rows)
        return false;
    const Model shape = model_shape(run->spec, run->train);
    bool by_group = splits_by_group(run->spec, run->train);
    for (size_t i = 0; i < scored->count; i++) {
        rows[i] = scored->rows[i];
        size_t row = rows[i].row;
        rows[i].group = by_group ? (uint32_t)split_group(&run->split, row) + 1
                                 : row_fingerprint(&shape, run->train, row);
    }
    return chance_of_agreement(&run->classes.labels, rows, scored->count,
                               METRICS[run->spec->metric].ranks, chance, fault);
}

static bool gather_evidence(Evidence *evidence, JobRun *run, const Training *training,
                            const UnseenRows *unseen, Fault *fault)
{
    g_autoptr(Model) own = model_open(training->model, fault);
    g_auto(Contest) contest = {0};
    if (!own || !contest_run(&contest, run, own, unseen, fault))
        return false;
    const Labels *labels = &contest.labels;
    Metric metric = evidence->metric = run->spec->metric;
    size_t rows = evidence->rows = unseen->common;
    return metric_score(metric, labels, contest.own.rows, rows, &evidence->score, fault) &&
           metric_baseline(metric, labels, contest.own.rows, rows, &evidence->baseline, fault) &&
           (!run_live_model(run) ||
            metric_score(metric, labels, contest.live.rows, rows, &evidence->live_score, fault)) &&
           chance_of_agreement(labels, contest.own.rows, rows, METRICS[metric].ranks,
                               &evidence->chance, fault) &&
           (!run->task->test || !training->validation.source ||
            find_folds_chance(run, &training->validation.scored, &evidence->folds_chance, fault));
}

/* Whether `score` is the better of the two. One that is undefined is the worst. */
static bool is_better(Metric metric, double score, double other)
{
    return isfinite(score) && !(METRICS[metric].is_error ? score >= other : score <= other);
}

/* Returns the reason's code, and ends the sentence that `message` begins. */
static const char *judge(const Evidence *evidence, bool contested, GString *message)
{
    Metric metric = evidence->metric;
    double score = evidence->score, baseline = evidence->baseline.score;
    if (!is_better(metric, score, baseline) || metric_is_no_better(metric, score, baseline)) {
        g_string_append_printf(message, ", and always predicting %s gives %.4g.",
                               evidence->baseline.constant, baseline);
        return "no_better_than_baseline";
    }
    if (contested && is_better(metric, evidence->live_score, score)) {
        g_string_append_printf(message, ", which is worse than the live model's %.6g.",
                               evidence->live_score);
        return "worse_than_live";
    }
    if (evidence->chance > MOST_CHANCE) {
        g_string_append(message, ", but on so few rows, or by so little, that it could be luck.");
        return "could_be_luck";
    }
    if (evidence->folds_chance > MOST_CHANCE) {
        g_string_append(message, ", but that could be luck: in cross-validation it did not clearly "
                                 "predict its own training labels.");
        return "could_be_luck";
    }
    if (contested)
        g_string_append_printf(message, ", the live model's is %.6g,", evidence->live_score);
    g_string_append_printf(message, " and the baseline's is %.4g.", baseline);
    return NULL;
}

bool promotion_decide(json_t *result, JobRun *run, const Training *training,
                      const UnseenRows *unseen, Fault *fault)
{
    Evidence evidence = {0};
    if (!run_enter(run, "testing", fault) ||
        !gather_evidence(&evidence, run, training, unseen, fault))
        return false;
    const char *metric = METRICS[evidence.metric].name;
    bool contested = run_live_model(run);
    g_autoptr(GString) message = g_string_new(NULL);
    g_string_printf(message, "On %zu unseen rows the new model's %s is %.6g", evidence.rows, metric,
                    evidence.score);
    const char *objection = judge(&evidence, contested, message);
    json_t *previous =
        contested ? json_pack("{so}", "score", number_json(evidence.live_score)) : json_null();
    json_t *decision = json_pack("{ss sb ss? ss ss sI so so so}",                  //
                                 "alias", run->spec->promote_alias,                //
                                 "promoted", !objection,                           //
                                 "reason", objection,                              //
                                 "message", message->str,                          //
                                 "metric", metric,                                 //
                                 "rows", (json_int_t)evidence.rows,                //
                                 "score", number_json(evidence.score),             //
                                 "baseline", number_json(evidence.baseline.score), //
                                 "previous", previous);
    json_object_set_new(result, "promotion", decision);
    return true;
}
