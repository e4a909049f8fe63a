#include "core/job/types/svm/svm.h"

#include "core/job/refusal.h"
#include "core/model/probability.h"
#include "core/promote/promotion.h"
#include "core/search/documents.h"
#include "core/search/search.h"
#include "core/train/solver.h"

#define OUTLIER_SHARE 0.05 /* one_class's nu */

static bool check_combinations(const JobSpec *spec, Fault *fault)
{
    bool regression = svm_is_regression(spec->type);
    if (regression != METRICS[spec->metric].for_regression)
        return job_refuse(fault, ERR_INVALID_PARAMETER, "metric", NULL,
                          "the metric of %s must be %s", SVM_TYPE_NAMES[spec->type],
                          regression ? "mse, rmse, mae, mape or r2"
                                     : "accuracy, balanced_accuracy, f1, precision, recall, "
                                       "roc_auc or average_precision");
    if (spec->holdout > 0 && spec->test_dataset)
        return job_refuse(fault, ERR_INVALID_PARAMETER, "holdout", NULL,
                          "give either holdout or test_dataset");
    bool precomputed = spec->kernel.type == ACCEL_PRECOMPUTED;
    if (precomputed && spec->scale != SCALE_AUTO && spec->scale != SCALE_NONE)
        return job_refuse(fault, ERR_INVALID_PARAMETER, "scale", NULL,
                          "a precomputed kernel cannot be scaled");
    unsigned ability = ABILITY_KERNEL(spec->kernel.type);
    return backend_can(spec->backend, ability) ||
           job_refuse(fault, ERR_INVALID_PARAMETER, "backend", NULL, "only %s takes a %s kernel",
                      precomputed ? "the CPU" : backends_with(ability).text,
                      KERNEL_FUNCTIONS[spec->kernel.type].name);
}

static bool check_threshold(JobSpec *spec, Fault *fault)
{
    if (!spec->threshold.rule)
        return true;
    if (job_gives(spec, "probability") && !spec->probability)
        return job_refuse(fault, ERR_INVALID_PARAMETER, "probability", NULL,
                          "a threshold is a probability, so the model needs probabilities");
    spec->probability = true;
    if (spec->threshold.rule == THRESHOLD_GIVEN)
        return MIN(spec->threshold.value, 1 - spec->threshold.value) > LEAST_CHANCE ||
               job_refuse(fault, ERR_INVALID_PARAMETER, "threshold", NULL,
                          "\"threshold\" must be \"auto\", or a probability above 0 and below 1");
    const MetricInfo *metric = &METRICS[spec->metric];
    if (metric->tunes_threshold)
        return true;
    job_refuse(fault, ERR_INVALID_PARAMETER, "threshold", NULL, "%s cannot choose a threshold: %s",
               metric->name,
               metric->ranks ? "it is the same at every one" : "it is best at an extreme");
    return fault_advise(fault,
                        "Use the metric f1, balanced_accuracy or accuracy, or give a number.");
}

static bool check_split_rule(JobSpec *spec, Fault *fault)
{
    if (!job_holds_rows_out(spec))
        return spec->split == SPLIT_AUTO ||
               job_refuse(fault, ERR_UNUSED_PARAMETER, "split", NULL,
                          "\"split\" would have no effect: it applies only to a job with folds, "
                          "search, holdout or probability");
    if (!job_gives(spec, "split") && spec->conventions == CONVENTIONS_LIBSVM)
        spec->split = SPLIT_RANDOM;
    return true;
}

bool svm_check(JobSpec *spec, Fault *fault)
{
    if (!job_gives(spec, "metric") && svm_is_regression(spec->type))
        spec->metric = METRIC_MSE;
    if (!job_gives(spec, "nu") && spec->type == SVM_ONE_CLASS &&
        spec->conventions != CONVENTIONS_LIBSVM)
        spec->nu = OUTLIER_SHARE;
    const SolverFunctions *solver = job_solver(spec);
    return grid_check(spec, fault) && promotion_check(spec, fault) &&
           check_combinations(spec, fault) && check_threshold(spec, fault) &&
           check_split_rule(spec, fault) && (!solver->check || solver->check(spec, fault));
}

typedef struct {
    json_int_t modelled, counted;
} Cycles;

static bool models_cycles(const Accel *accel)
{
    return accel->info.simulated && accel->plugin->modelled_cycles;
}

static Cycles cycles_so_far(const Accel *accel)
{
    const AccelPlugin *plugin = accel->plugin;
    if (!models_cycles(accel))
        return (Cycles){0};
    return (Cycles){(json_int_t)plugin->modelled_cycles(accel->device),
                    plugin->counted_cycles ? (json_int_t)plugin->counted_cycles(accel->device) : 0};
}

static json_t *describe_simulation(const JobRun *run, Cycles before)
{
    Cycles now = cycles_so_far(run->workspace->accel);
    json_t *counted = now.counted ? json_integer(now.counted - before.counted) : NULL;
    return json_pack("{sI so* sf}", "modelled_cycles", now.modelled - before.modelled,
                     "counted_cycles", counted, "wall_s", run_elapsed_s(run));
}

static bool train_and_describe(JobRun *run, Search *search, JobOutcome *outcome, Fault *fault)
{
    const Accel *accel = run->workspace->accel;
    Cycles before = cycles_so_far(accel);
    g_auto(Training) training = {0};
    g_auto(UnseenRows) unseen = {0};
    bool promotes = run->spec->promote_alias;
    if ((promotes && !unseen_rows_find(&unseen, run, fault)) || !train_svm(&training, run, fault))
        return false;
    if (search)
        search_confirm(search, training.validation.fold_scores);
    if (!svm_describe(&training, run, search, outcome, fault) ||
        (promotes && !promotion_decide(outcome->result, run, &training, &unseen, fault)))
        return false;
    json_t *report = json_object_get(outcome->result, "report");
    if (report && !svm_explain(&training, run, report, fault))
        return false;
    if (models_cycles(accel))
        json_object_set_new(outcome->result, "simulated", describe_simulation(run, before));
    return true;
}

static bool run_part(Search *search, JobRun *run, size_t index, JobOutcome *outcome, Fault *fault)
{
    if (index >= search_parts(search->spec))
        return fault_set(fault, ERR_NO_SUCH_PART, "the job has no part %zu", index);
    g_autoptr(Part) part = grid_part(search->spec, index);
    if (part_run(part, search, run, fault))
        outcome->result = part_outcome_json(part, search);
    return outcome->result;
}

static bool run_search(JobRun *run, JobOutcome *outcome, Fault *fault)
{
    const JobTask *task = run->task;
    g_auto(Search) search = search_from_parts(task->spec, task->part_results);
    if (task->part)
        return run_part(&search, run, task->part - 1, outcome, fault);

    json_auto_t *remarks = json_array();
    if ((!task->part_results && !search_run(&search, run, fault)) ||
        !search_choose(&search, remarks, fault))
        return false;
    JobSpec best = grid_job_at(task->spec, &search.leader->setting);
    best.time_limit_s = 0; /* the limit applies to each trial, and not to the final fit */
    run->spec = &best;
    bool trained =
        run_reweigh_classes(run, fault) && train_and_describe(run, &search, outcome, fault);
    run->spec = task->spec;
    json_array_extend(run->warnings, remarks);
    return trained;
}

static json_int_t launches_so_far(const Accel *accel)
{
    AccelUsage usage = {0};
    if (accel->plugin->usage)
        accel->plugin->usage(accel->device, &usage);
    return (json_int_t)usage.launches;
}

/* A search's last task adds those of its parts. */
static void report_launches(const JobRun *run, json_int_t before, json_t *result)
{
    json_int_t launches = launches_so_far(run->workspace->accel) - before;
    size_t p;
    json_t *part;
    json_array_foreach (run->task->part_results, p, part) {
        json_t *outcome = json_object_get(part, "outcome");
        launches += json_integer_value(json_object_get(outcome ? outcome : part, "launches"));
    }
    if (launches)
        json_object_set_new(result, "launches", json_integer(launches));
}

static bool svm_run(JobRun *run, JobOutcome *outcome, Fault *fault)
{
    json_auto_t *discarded = json_array(); /* the last task of a search gives its warnings */
    if (!svm_check_large_datasets(run->task, run->task->part ? discarded : run->warnings, fault) ||
        !log_target_check(run->spec, run->train, fault) || !run_select_rows(run, fault))
        return false;
    json_int_t launches = launches_so_far(run->workspace->accel);
    if (!(run->spec->search.wanted ? run_search(run, outcome, fault)
                                   : train_and_describe(run, NULL, outcome, fault)))
        return false;
    report_launches(run, launches, outcome->result);
    return true;
}

const JobFunctions SVM_JOB = {svm_check, svm_resolve, svm_needs, svm_run,
                              .plan = search_plans_json};
