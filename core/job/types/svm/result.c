/* What a training job says of itself. docs/training.md describes the members. */
#include "core/evaluate/report.h"
#include "core/job/types/svm/svm.h"
#include "core/model/threshold.h"
#include "core/search/documents.h"
#include "core/search/optimism.h"
#include "core/train/solver.h"

#define MAX_LISTED_CLASSES 64 /* whose pairs the result lists one by one */

static size_t count_vectors(const DecisionFunctions *functions, size_t own, size_t other)
{
    if (functions->weights)
        return 0;
    const double *coef = functions->coef + pair_slot(own, other);
    size_t count = 0;
    for (size_t v = functions->class_start[own]; v < functions->class_start[own + 1]; v++)
        count += coef[v * (functions->classes - 1)] != 0;
    return count;
}

static json_t *pairs_json(const FittedSvm *svm)
{
    const DecisionFunctions *functions = &svm->functions;
    json_t *list = json_array();
    FOR_EACH_FUNCTION (pair, functions) {
        const Fit *fit = &svm->fits[pair.index];
        size_t vectors = count_vectors(functions, pair.first, pair.second) +
                         count_vectors(functions, pair.second, pair.first);
        json_array_append_new(list, json_pack("{so so sI sI sI so}",                     //
                                              "objective", number_json(fit->objective),  //
                                              "rho", number_json(fit->rho),              //
                                              "support_vectors", (json_int_t)vectors,    //
                                              "bounded", (json_int_t)fit->bounded,       //
                                              "iterations", (json_int_t)fit->iterations, //
                                              "implied", number_json(fit->implied)));
    }
    return list;
}

/* The accuracy of always predicting the commonest class. */
static double baseline_of(const JobRun *run)
{
    double total = 0, commonest = 0;
    for (size_t c = 0; c < run->rows.classes; c++) {
        double mass = row_set_class_mass(&run->rows, run->train, c);
        total += mass;
        commonest = fmax(commonest, mass);
    }
    return commonest / total;
}

static json_t *fit_json(const JobRun *run, const Training *training)
{
    const FittedSvm *svm = &training->svm;
    Fit all = fitted_svm_totals(svm);
    bool classifier = svm_is_classifier(run->spec->type);
    bool listed = svm->functions.classes <= MAX_LISTED_CLASSES;
    return json_pack("{so sI sI sI so sI sI s{sI so} so so* so*}", //
                     "objective", number_json(all.objective),      //
                     "support_vectors",
                     (json_int_t)(svm->functions.weights ? 0 : svm->functions.vectors.rows), //
                     "iterations", (json_int_t)all.iterations,                               //
                     "rounds", (json_int_t)all.rounds,                                       //
                     "gap", number_json(all.gap),                                            //
                     "rows", (json_int_t)run->rows.count,                                    //
                     "kernel_evaluations", (json_int_t)run->kernel_evaluations,              //
                     "audit", "rows", (json_int_t)all.audit_rows,                            //
                     "error", number_json(all.audit_error),                                  //
                     "trace", trace_json(&training->trace, all.iterations, all.gap),         //
                     "baseline", classifier ? number_json(baseline_of(run)) : NULL,          //
                     "machines", listed ? pairs_json(svm) : NULL);
}

/* NULL if the job's metric treats all classes alike. */
static json_t *positive_json(const JobRun *run)
{
    const Labels *labels = &run->classes.labels;
    bool named = metric_is_about_positive(run->spec->metric, labels);
    return named ? label_json(labels, labels_positive(labels)) : NULL;
}

/* {metric, positive, score, standard_error, interval, baseline}. `optimism` is a search's, or NAN.
 */
static json_t *score_json(const Evaluation *evaluation, const JobRun *run, double optimism)
{
    Metric metric = run->spec->metric;
    bool tuned = !isnan(optimism);
    Estimate estimate =
        tuned ? estimate_worsened(evaluation->estimate, metric, optimism) : evaluation->estimate;
    json_t *json = json_pack("{ss so* so so so*}",                          //
                             "metric", METRICS[metric].name,                //
                             "positive", positive_json(run),                //
                             "score", number_json(estimate.score),          //
                             "baseline", number_json(evaluation->baseline), //
                             "optimism", tuned ? number_json(optimism) : NULL);
    json_object_update_new(json, uncertainty_json(&estimate));
    return json;
}

/* NULL for one that was not made. */
static json_t *evaluation_json(const Evaluation *evaluation, const JobRun *run, double optimism)
{
    if (!evaluation->source)
        return NULL;
    json_t *scores = evaluation->fold_scores ? json_array() : NULL;
    for (int64_t fold = 0; scores && fold < run->spec->folds; fold++)
        json_array_append_new(scores, number_json(evaluation->fold_scores[fold]));
    json_t *json = score_json(evaluation, run, optimism);
    json_object_update_new(json,
                           json_pack("{so so* so*}",                                          //
                                     "metrics", assessment_metrics(evaluation->assessment),   //
                                     "folds", scores ? json_integer(run->spec->folds) : NULL, //
                                     "scores", scores));
    return json;
}

/* There is none unless some rows were held out. */
static bool add_report(json_t *result, const Training *training, const JobRun *run, double optimism,
                       Fault *fault)
{
    bool tested = training->test.source;
    const Evaluation *evaluation = tested ? &training->test : &training->validation;
    if (!evaluation->source)
        return true;
    json_t *report = json_pack("{ss sb}", "source", evaluation->source, "tuned_on_these_rows",
                               !isnan(optimism) && !tested);
    json_object_set_new(result, "report", report);
    json_object_update_new(report, score_json(evaluation, run, tested ? NAN : optimism));
    json_object_update_new(report, assessment_report(evaluation->assessment));
    return report_add_charts(report, evaluation->assessment, &run->classes.labels,
                             evaluation->scored.rows, evaluation->scored.count,
                             model_sigmoid(&training->draft, &(Sigmoid){0}), fault);
}

static json_t *search_json(const Search *search, const Evaluation *validation, const JobRun *run,
                           double optimism)
{
    const Trial *winner = search->leader;
    json_t *json = score_json(validation, run, optimism);
    json_object_update_new(
        json, json_pack("{so so sI sI sI}",                                                   //
                        "best", search_settings_json(search, &winner->setting),               //
                        "best_trial_score", number_json(trial_verdict(search, winner).score), //
                        "trials", (json_int_t)search->trials->len,                            //
                        "failed", (json_int_t)search_count(search, TRIAL_FAILED),             //
                        "skipped", (json_int_t)search_count(search, TRIAL_SKIPPED)));
    return json;
}

bool svm_describe(Training *training, JobRun *run, const Search *search, JobOutcome *outcome,
                  Fault *fault)
{
    json_t *result = outcome->result = fit_json(run, training);
    if (job_solver(run->spec)->report)
        job_solver(run->spec)->report(run->spec, &training->svm, result, run->warnings);
    const Evaluation *validation = &training->validation;
    double optimism = search ? search_optimism(search->spec, search->trials, search->leader) : NAN;
    json_object_update_new(
        result,
        json_pack("{so* so* so* so* so*}", //
                  "threshold",
                  run->spec->threshold.rule ? number_json(model_threshold(&training->draft))
                                            : NULL,                                   //
                  "cv", evaluation_json(validation, run, optimism),                   //
                  "test", evaluation_json(&training->test, run, NAN),                 //
                  "training", evaluation_json(&training->on_training_rows, run, NAN), //
                  "search", search ? search_json(search, validation, run, optimism) : NULL));
    if (!add_report(result, training, run, optimism, fault))
        return false;
    outcome->model = g_bytes_ref(training->model);
    outcome->description = model_describe(&training->draft);
    json_object_set_new(outcome->description, "settings", kept_settings_json(run->spec));
    json_object_set(outcome->description, "report", json_object_get(result, "report"));
    return true;
}
