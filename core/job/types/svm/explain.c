/* What a report says of the held-out rows beyond their score. docs/validation.md describes it. */
#include "core/data/date.h"
#include "core/job/types/svm/svm.h"
#include "core/predict/match.h"
#include "core/train/held_out.h"
#include "core/train/latest.h"
#include "core/train/repeats.h"

static json_t *time_json(const Dataset *dataset, double time)
{
    return dataset->time_is_date ? json_string(date_text(time).text) : number_json(time);
}

static json_t *latest_json(const LatestScore *latest, const JobRun *run)
{
    if (!latest->rows)
        return NULL;
    return json_pack("{ss so sI ss so}",                          //
                     "time", run->train->time_name,               //
                     "from", time_json(run->train, latest->from), //
                     "rows", (json_int_t)latest->rows,            //
                     "metric", METRICS[run->spec->metric].name,   //
                     "score", number_json(latest->score));
}

static json_t *earliest_json(const HeldOut *held)
{
    double earliest = INFINITY;
    for (size_t i = 0; i < held->count; i++)
        earliest = fmin(earliest, held->dataset->time[held->rows[i].row]);
    return time_json(held->dataset, earliest);
}

static json_t *split_json(const JobRun *run, const HeldOut *held)
{
    const Split *split = &run->split;
    const Dataset *train = run->train;
    bool by_group = splits_by_group(run->spec, train);
    size_t duplicates = by_group ? 0 : split->rows->count - split->groups;
    return json_pack("{ss ss* so* so* ss* so* so*}", //
                     "by",
                     split->time ? "time"
                     : by_group  ? "group"
                                 : "random",                                                 //
                     "group", by_group ? train->group_name : NULL,                          //
                     "groups", by_group ? json_integer((json_int_t)split->groups) : NULL,   //
                     "inferred", by_group && train->group_is_inferred ? json_true() : NULL, //
                     "time", split->time ? train->time_name : NULL,                         //
                     "from", split->time && !run->task->test ? earliest_json(held) : NULL,  //
                     "duplicates", duplicates ? json_integer((json_int_t)duplicates) : NULL);
}

/* That of the folds was measured as they were trained. */
static bool measure_importance(Training *training, JobRun *run, const HeldOut *held, Fault *fault)
{
    if (!run->spec->importance || held->in_folds)
        return true;
    return run->task->test
               ? importance_add_test(&training->importance, run, &training->svm, held->dataset,
                                     held->rows, held->count, fault)
               : importance_add(&training->importance, run, &training->svm, &run->holdout, fault);
}

static bool score_latest(LatestScore *latest, const Training *training, JobRun *run, Fault *fault)
{
    if (!scores_latest_rows(run->spec, run->train))
        return true;
    const Evaluation *shuffled = run->spec->folds ? &training->validation : &training->test;
    if (!latest_score(latest, run, &training->svm, run->spec->folds ? shuffled->boundary : NAN,
                      fault))
        return false;
    latest_compare(latest, run, shuffled->estimate.score);
    return true;
}

bool svm_explain(Training *training, JobRun *run, json_t *report, Fault *fault)
{
    const Calibration *calibration = &training->calibration;
    bool in_folds = !training->test.source;
    Evaluation *evaluation = in_folds ? &training->validation : &training->test;
    HeldOut held = {run->task->test ? run->task->test : run->train,
                    &run->classes.labels,
                    evaluation->scored.rows,
                    evaluation->scored.count,
                    in_folds,
                    calibration->b && run->classes.count == 2
                        ? &(Sigmoid){*calibration->a, *calibration->b}
                        : NULL};
    g_autoptr(Dataset) matched = NULL;
    if (run->task->test && (!model_match_rows(&training->draft, &held.dataset, &matched, fault) ||
                            !warn_of_repeats(training, run, &held, fault)))
        return false;

    LatestScore latest = {0};
    if (!measure_importance(training, run, &held, fault) ||
        !score_latest(&latest, training, run, fault))
        return false;
    json_object_update_new(
        report,
        json_pack("{so* so* so so*}",                                                      //
                  "split", job_scores_own_rows(run->spec) ? split_json(run, &held) : NULL, //
                  "latest", latest_json(&latest, run),                                     //
                  "mistakes", held_out_mistakes(&held),                                    //
                  "importance", importance_json(&training->importance, run->train)));
    return !run->task->output.write || held_out_write(&held, &run->task->output, fault);
}
