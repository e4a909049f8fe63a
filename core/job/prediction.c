#include "core/job/prediction.h"

#include "core/job/session.h"
#include "core/model/match.h"
#include "core/model/predict_csv.h"

#define USUAL_VECTORS 1000

bool prediction_takes(const char *parameter)
{
    static const char *const TAKEN[] = {
        "dataset",         "name",    "type",         "model",    "probabilities",
        "decision_values", "backend", "time_limit_s", "priority", NULL};
    return g_strv_contains(TAKEN, parameter);
}

bool prediction_spec_check(const JobSpec *spec, json_t *json, Fault *fault)
{
    const char *key;
    json_t *value;
    json_object_foreach (json, key, value)
        if (!json_is_null(value) && !prediction_takes(key))
            return job_refuse(fault, "unused_parameter", key, NULL,
                              "\"%s\" would have no effect on a predict job", key);
    return spec->model ||
           job_refuse(fault, "missing_parameter", "model", NULL, "a predict job needs a \"model\"");
}

JobNeeds prediction_needs(const JobSpec *spec, const Dataset *rows)
{
    return (JobNeeds){.backend = spec->backend,
                      .work = (double)(matrix_entries(&rows->x) + rows->x.rows) * USUAL_VECTORS};
}

bool job_predict_check(const JobSpec *spec, const Model *model, const Dataset *rows, Fault *fault)
{
    if (spec->probabilities && !model->prob_a)
        return job_refuse(fault, "no_probabilities", "probabilities", NULL,
                          "the model was trained without \"probability\"");
    json_auto_t *warnings = json_array(); /* the job gives them when it runs */
    return model_check_rows(model, rows, warnings, fault) ||
           job_refuse(fault, fault->code, "dataset", NULL, "%s", fault->message);
}

bool job_predict(JobRunner *runner, const JobSpec *spec, const Model *model, const Dataset *rows,
                 const JobMonitor *monitor, JobOutcome *outcome, Fault *fault)
{
    *outcome = (JobOutcome){0};
    job_runner_forget(runner); /* the device may need the room */
    g_auto(Session) session = session_new(runner, spec, rows, monitor);
    PredictOptions options = {.accel = runner->accel,
                              .decision_values = spec->decision_values,
                              .probabilities = spec->probabilities,
                              .monitor = session_monitor(&session)};
    g_auto(Prediction) prediction = {0};
    if (session_enter(&session, "predicting", fault))
        outcome->output = model_predict_csv(model, rows, &options, &prediction, fault);
    if (!outcome->output) {
        session_explain(&session, fault);
        return session.out_of_time && fault_advise(fault, "Raise time_limit_s.");
    }
    outcome->result =
        json_pack("{sI sO*}", "rows", (json_int_t)prediction.rows, "metrics", prediction.metrics);
    outcome->warnings = json_incref(prediction.warnings);
    session.precision = ACCEL_FLOAT64; /* its answers are those of float64 */
    session_account(&session, outcome);
    return true;
}
