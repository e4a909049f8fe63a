/* Runs the parts of a search, and its last task. A part's result is {weight, trials}: the weight of
 * its fold, and for each point at its gamma, {seconds} with a `score` or an `error`. */
#include "core/search/search.h"

#include <math.h>

#include "core/data/warning.h"
#include "core/train/evaluate.h"
#include "core/train/folds.h"
#include "core/job/grid.h"

size_t search_parts(const JobSpec *spec)
{
    return spec->search ? grid_length(spec, "gamma") * spec->folds : 0;
}

/* One fold at one gamma, which is one Gram. */
typedef struct {
    JobSpec point; /* the session's job, which changes from trial to trial */
    Session session;
    Fold fold;
    Machines last; /* at the next smaller c that succeeded, or zeros */
} Walk;

static void walk_clear(Walk *walk)
{
    machines_clear(&walk->last);
    fold_clear(&walk->fold);
    session_clear(&walk->session);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Walk, walk_clear)

static void walk_to(Walk *walk, const JobSpec *spec, size_t point)
{
    json_auto_t *settings = grid_settings(spec, point);
    walk->point = job_spec_at(spec, settings);
    if (point % grid_length(spec, "c") == 0)
        machines_clear(&walk->last);
}

static json_t *score_point(Walk *walk, Fault *fault)
{
    Machines machines;
    if (!machines_train(&machines, &walk->session, &walk->fold.rest,
                        walk->last.fits ? &walk->last : NULL, fault)) {
        machines_clear(&machines);
        return NULL;
    }
    machines_clear(&walk->last);
    walk->last = machines;
    return evaluate_trial(&walk->session, &machines, &walk->fold.held, fault);
}

/* NULL only for a fault that is not the setting's own, such as the device's. */
static json_t *run_trial(Walk *walk, Fault *fault)
{
    Session *session = &walk->session;
    session_restart_clock(session);
    json_t *score = score_point(walk, fault);
    double seconds = session_elapsed_s(session) - session->clock_s;
    if (score)
        return json_pack("{sf so}", "seconds", seconds, "score", score);
    session_explain(session, fault);
    if (fault->kind != FAULT_UNSOLVED && fault->kind != FAULT_INVALID)
        return NULL;
    return json_pack("{sf s{ss ss}}", "seconds", seconds, "error", "code", fault->code, "detail",
                     fault->message);
}

bool search_run_part(JobRunner *runner, const JobSpec *spec, size_t part, const Dataset *train,
                     const JobMonitor *monitor, JobOutcome *outcome, Fault *fault)
{
    *outcome = (JobOutcome){0};
    if (part >= search_parts(spec))
        return fault_set(fault, FAULT_INTERNAL, "no_such_part", "the job has no part %zu", part);
    size_t count = grid_size(spec) / grid_length(spec, "gamma"), first = part / spec->folds * count;
    g_auto(Walk) walk = {0};
    Session *session = &walk.session;
    walk_to(&walk, spec, first);
    if (!session_begin(session, runner, &walk.point, train, monitor, fault) ||
        !fold_open(&walk.fold, session, part % spec->folds, spec->folds, fault))
        return false;
    session->done.stage = "searching";
    session->done.total = count * class_pairs(session->classes.count);

    json_auto_t *trials = json_array();
    for (size_t point = first; point < first + count; point++) {
        walk_to(&walk, spec, point);
        json_t *trial = run_trial(&walk, fault);
        if (!trial)
            return false;
        json_array_append_new(trials, trial);
    }
    double weight = 0;
    for (size_t c = 0; c < walk.fold.held.classes; c++)
        weight += sample_class_mass(&walk.fold.held, train, c);
    outcome->result = json_pack("{so sO}", "weight", number_json(weight), "trials", trials);
    session_account(session, outcome);
    return true;
}

/* Higher is better. */
static double merit(const JobSpec *spec, json_t *trial)
{
    double score = json_number_value(json_object_get(trial, "score"));
    return metric_is_an_error(spec->metric) ? -score : score;
}

/* In a tie a point inside the grid wins, and then the earlier, whose model is the smoother. */
static bool beats(const JobSpec *spec, json_t *trial, json_t *best)
{
    double lead = merit(spec, trial) - merit(spec, best);
    if (fabs(lead) > 1e-12 * fabs(merit(spec, best)))
        return lead > 0;
    return grid_edges(spec, json_object_get(trial, "settings"), NULL) <
           grid_edges(spec, json_object_get(best, "settings"), NULL);
}

typedef struct {
    json_t *best;
    size_t failed;
    const char *first_failure;
} Standings;

static Standings rank_trials(const JobSpec *spec, json_t *trials)
{
    Standings standings = {.first_failure = "it did not run"};
    size_t i;
    json_t *trial;
    json_array_foreach (trials, i, trial) {
        json_t *detail = json_object_get(json_object_get(trial, "error"), "detail");
        if (json_is_number(json_object_get(trial, "score"))) {
            if (!standings.best || beats(spec, trial, standings.best))
                standings.best = trial;
        } else if (!standings.failed++ && json_is_string(detail)) {
            standings.first_failure = json_string_value(detail);
        }
    }
    return standings;
}

static void describe_search(const JobSpec *spec, const Standings *standings, JobOutcome *outcome)
{
    json_t *settings = json_object_get(standings->best, "settings");
    json_object_set_new(outcome->result, "search",
                        json_pack("{ss sO sO sI sI}",                                 //
                                  "metric", METRIC_NAMES[spec->metric],               //
                                  "best", settings,                                   //
                                  "score", json_object_get(standings->best, "score"), //
                                  "trials", (json_int_t)grid_size(spec),              //
                                  "failed", (json_int_t)standings->failed));
    json_object_set(json_object_get(outcome->result, "search"), "positive",
                    json_object_get(json_object_get(outcome->result, "cv"), "positive"));
    json_object_set_new(json_object_get(outcome->result, "report"), "tuned_on_these_rows",
                        json_boolean(!json_object_get(outcome->result, "test")));
    grid_edges(spec, settings, outcome->warnings);
    if (standings->failed)
        warning_add(outcome->warnings, "failed_trials", "%zu of %zu trials failed; the first: %s",
                    standings->failed, grid_size(spec), standings->first_failure);
}

bool search_finish(JobRunner *runner, const JobSpec *spec, json_t *parts, const Dataset *train,
                   const Dataset *test, const JobMonitor *monitor, JobOutcome *outcome,
                   Fault *fault)
{
    *outcome = (JobOutcome){0};
    json_auto_t *trials = search_trials_json(spec, parts);
    Standings standings = rank_trials(spec, trials);
    if (!standings.best) {
        fault_set(fault, FAULT_UNSOLVED, "no_trial_succeeded", "every trial failed; the first: %s",
                  standings.first_failure);
        return fault_advise(fault, "The job's list of trials gives each one's error.");
    }
    JobSpec best = job_spec_at(spec, json_object_get(standings.best, "settings"));
    best.time_limit_s = 0; /* which is for trials */
    if (!job_run_plain(runner, &best, train, test, monitor, outcome, fault))
        return false;
    describe_search(spec, &standings, outcome);
    return true;
}

bool search_run(JobRunner *runner, const JobSpec *spec, const Dataset *train, const Dataset *test,
                const JobMonitor *monitor, JobOutcome *outcome, Fault *fault)
{
    json_auto_t *parts = json_array();
    double load_s = 0, train_s = 0;
    for (size_t part = 0; part < search_parts(spec); part++) {
        if (!search_run_part(runner, spec, part, train, monitor, outcome, fault))
            return false;
        json_array_append_new(parts, g_steal_pointer(&outcome->result));
        load_s += outcome->load_s;
        train_s += outcome->train_s;
    }
    if (!search_finish(runner, spec, parts, train, test, monitor, outcome, fault))
        return false;
    outcome->load_s += load_s;
    outcome->train_s += train_s;
    return true;
}
