#include "core/job/task.h"
#include "core/job/types/analysis.h"

#include <math.h>

#include "core/data/warning.h"
#include "core/train/calibrate.h"
#include "core/train/evaluate.h"
#include "core/job/solvers/gilbert.h"
#include "core/job/solvers/qr/fit.h"
#include "core/search/search.h"

#define MAX_LISTED_CLASSES 64 /* whose pairs the result lists one by one */

json_t *job_progress_json(const JobProgress *progress)
{
    return json_pack("{ss so sI sI sI}",                                                     //
                     "stage", progress->stage,                                               //
                     "gap", progress->iterations ? number_json(progress->gap) : json_null(), //
                     "iterations", (json_int_t)progress->iterations,                         //
                     "finished", (json_int_t)progress->finished,                             //
                     "total", (json_int_t)progress->total);
}

void job_outcome_clear(JobOutcome *outcome)
{
    g_clear_pointer(&outcome->model, g_bytes_unref);
    g_clear_pointer(&outcome->output, g_bytes_unref);
    json_decref(outcome->description);
    json_decref(outcome->result);
    json_decref(outcome->warnings);
    *outcome = (JobOutcome){0};
}

static size_t count_vectors(const DecisionFunctions *functions, size_t own, size_t other)
{
    const double *coef = functions->coef + pair_slot(own, other);
    size_t count = 0;
    for (size_t v = functions->class_start[own]; v < functions->class_start[own + 1]; v++)
        count += coef[v * (functions->classes - 1)] != 0;
    return count;
}

static json_t *machines_json(const Machines *machines)
{
    const DecisionFunctions *functions = &machines->functions;
    size_t classes = functions->classes;
    json_t *list = json_array();
    for (Pair pair = FIRST_PAIR; pair.second < classes; pair = pair_next(pair, classes)) {
        const Fit *fit = &machines->fits[pair.index];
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
static double baseline_of(const Session *session)
{
    double total = 0, commonest = 0;
    for (size_t c = 0; c < session->sample.classes; c++) {
        double mass = sample_class_mass(&session->sample, session->train, c);
        total += mass;
        commonest = fmax(commonest, mass);
    }
    return commonest / total;
}

static json_t *result_json(const Session *session, const Machines *machines)
{
    Fit all = {0};
    for (const Fit *fit = machines->fits; fit < machines->fits + machines->pairs; fit++) {
        all.objective += fit->objective;
        all.gap = fmax(all.gap, fit->gap);
        all.iterations += fit->iterations;
        all.rounds += fit->rounds;
        all.audit_rows += fit->audit_rows;
        all.audit_error = fmax(all.audit_error, fit->audit_error);
    }
    json_t *result = json_pack("{so sI sI sI so sI sI s{sI so}}",                               //
                               "objective", number_json(all.objective),                         //
                               "support_vectors", (json_int_t)machines->functions.vectors.rows, //
                               "iterations", (json_int_t)all.iterations,                        //
                               "rounds", (json_int_t)all.rounds,                                //
                               "gap", number_json(all.gap),                                     //
                               "rows", (json_int_t)session->sample.count,                       //
                               "kernel_evaluations", (json_int_t)session->kernel_evaluations,   //
                               "audit", "rows", (json_int_t)all.audit_rows, "error",
                               number_json(all.audit_error));
    json_object_set_new(result, "trace",
                        trace_json(&session->trace, session->done.iterations, all.gap));
    if (svm_is_classifier(session->spec->type))
        json_object_set_new(result, "baseline", number_json(baseline_of(session)));
    if (machines->functions.classes <= MAX_LISTED_CLASSES)
        json_object_set_new(result, "machines", machines_json(machines));
    if (machines->qr)
        qr_report(machines, result, session->warnings);
    if (session->spec->solver == SOLVER_GILBERT)
        gilbert_report(session->spec, machines->fits, machines->pairs, result, session->warnings);
    return result;
}

static bool make_model(Session *session, const Machines *machines, const Calibration *calibration,
                       JobOutcome *outcome, Fault *fault)
{
    if (!machines->functions.vectors.rows)
        warning_add(session->warnings, "constant_model",
                    "the model has no support vectors, and predicts one value for every row: %s is "
                    "too large for these labels",
                    session->spec->type == SVM_EPSILON_SVR ? "epsilon" : "the tolerance");

    Model draft = runner_draft(session->runner, session->spec);
    draft.functions = machines->functions;
    draft.labels = session->classes.labels;
    draft.source_row = machines->source_row;
    draft.prob_a = calibration->a;
    draft.prob_b = calibration->b;
    draft.density_marks = calibration->density_marks;
    outcome->description = model_describe(&draft);
    outcome->result = result_json(session, machines);
    outcome->model = model_encode(&draft, machines->qr ? NULL : &session->runner->vectors, fault);
    return outcome->model;
}

/* The job's own model comes after the folds, so that its Gram is the one that the runner keeps. */
static bool run_stages(Session *session, const Dataset *test, JobOutcome *outcome, Fault *fault)
{
    const JobSpec *spec = session->spec;
    g_auto(Evaluation) validated = {0}, tested = {0};
    g_auto(Calibration) calibration = {0};
    bool one_class = spec->type == SVM_ONE_CLASS;
    if (!session_enter(session, "loading", fault) ||
        !job_spec_check_rows(spec, session->train, test, session->warnings, fault) ||
        (spec->folds && !evaluate_folds(&validated, session, fault)) ||
        (spec->probability && !one_class && !calibrate(session, &calibration, fault)))
        return false;

    g_auto(Machines) machines = {0};
    if (!session_load(session, &session->sample, fault) ||
        !session_enter(session, "training", fault) ||
        !machines_train(&machines, session, &session->sample, NULL, fault) ||
        (spec->probability && one_class &&
         !calibrate_one_class(session, &machines, &calibration, fault)) ||
        !make_model(session, &machines, &calibration, outcome, fault))
        return false;

    if ((spec->holdout > 0 && !evaluate_holdout(&tested, session, &machines, fault)) ||
        (test && !evaluate_dataset(&tested, session, outcome->model, test, fault)))
        return false;
    if (validated.score)
        json_object_set(outcome->result, "cv", validated.score);
    if (tested.score)
        json_object_set(outcome->result, "test", tested.score);
    if (validated.score || tested.score) {
        json_t *report =
            evaluation_report(tested.score ? &tested : &validated, session, &calibration);
        json_object_set(outcome->description, "report", report);
        json_object_set_new(outcome->result, "report", report);
    } else if (!one_class && spec->conventions != CONVENTIONS_LIBSVM) {
        if (!evaluate_training_rows(&tested, session, &machines, fault))
            return false;
        json_object_set(outcome->result, "training", tested.score);
    }
    return true;
}

static uint64_t modelled_cycles(const Accel *accel)
{
    return accel->info.simulated ? accel->plugin->modelled_cycles(accel->device) : 0;
}

bool job_run_plain(JobRunner *runner, const JobSpec *spec, const Dataset *train,
                   const Dataset *test, const JobMonitor *monitor, JobOutcome *outcome,
                   Fault *fault)
{
    *outcome = (JobOutcome){0};
    g_auto(Session) session = {0};
    uint64_t cycles = modelled_cycles(runner->accel);
    if (!session_begin(&session, runner, spec, train, monitor, fault) ||
        !run_stages(&session, test, outcome, fault)) {
        session_explain(&session, fault);
        job_outcome_clear(outcome);
        return false;
    }
    outcome->warnings = json_incref(session.warnings);
    cycles = modelled_cycles(runner->accel) - cycles;
    if (runner->accel->info.simulated)
        json_object_set_new(outcome->result, "simulated",
                            json_pack("{sI sf}", "modelled_cycles", (json_int_t)cycles, "wall_s",
                                      session_elapsed_s(&session)));
    session_account(&session, outcome);
    return true;
}

bool job_run(JobRunner *runner, const JobSpec *spec, const Dataset *train, const Dataset *test,
             const JobMonitor *monitor, JobOutcome *outcome, Fault *fault)
{
    if (spec->job_type == JOB_PREDICT)
        return fault_set(fault, FAULT_INTERNAL, "no_model", "a predict job came without its model");
    if (job_is_analysis(spec))
        return analysis_run(runner, spec, train, monitor, outcome, fault);
    if (spec->search)
        return search_run(runner, spec, train, test, monitor, outcome, fault);
    return job_run_plain(runner, spec, train, test, monitor, outcome, fault);
}
