#include "core/job/types/predict.h"

#include "core/run/job_run.h"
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
    if (spec->probabilities && !model_has_probabilities(model))
        return job_refuse(fault, "no_probabilities", "probabilities", NULL,
                          "the model was trained without \"probability\"");
    json_auto_t *warnings = json_array(); /* the job gives them when it runs */
    return model_check_rows(model, rows, warnings, fault) ||
           job_refuse(fault, fault->code, "dataset", NULL, "%s", fault->message);
}

static PredictOptions options_of(const JobSpec *spec)
{
    return (PredictOptions){.decision_values = spec->decision_values,
                            .probabilities = spec->probabilities};
}

uint64_t prediction_least_output(const JobSpec *spec, const Model *model, const Dataset *rows)
{
    const PredictOptions options = options_of(spec);
    return rows->x.rows * predict_csv_row_bytes(model, &options).least;
}

uint64_t prediction_memory(const JobSpec *spec, const Model *model, const Dataset *rows)
{
    const PredictOptions options = options_of(spec);
    size_t row_text = predict_csv_row_bytes(model, &options).most;
    return model_memory(model) + batch_plan(model, rows, &options, row_text, 0).memory +
           predictor_match_memory(model, rows);
}

static bool write_csv(Predictor *predictor, const Sink *sink, Fault *fault)
{
    if (!predict_csv_header(predictor, sink, fault))
        return false;
    g_auto(Batch) batch = {0};
    g_autoptr(GString) csv = g_string_new(NULL);
    while (predictor_next(predictor, &batch)) {
        if (!predictor_compute(predictor, &batch, fault))
            return false;
        predictor_tally(predictor, &batch, NULL);
        predict_csv_rows(predictor, &batch, g_string_truncate(csv, 0));
        if (!sink_write(sink, csv->str, csv->len, fault))
            return false;
    }
    predictor_finish(predictor);
    return true;
}

bool job_predict(JobRunner *runner, const JobSpec *spec, const Model *model, const Dataset *rows,
                 const JobMonitor *monitor, const Sink *csv, JobOutcome *outcome, Fault *fault)
{
    *outcome = (JobOutcome){0};
    job_runner_forget(runner); /* the device may need the room */
    g_auto(Session) session = session_new(runner, spec, rows, monitor);
    PredictOptions options = options_of(spec);
    options.accel = runner->accel;
    options.monitor = session_monitor(&session);
    size_t row_text = predict_csv_row_bytes(model, &options).most;
    g_auto(Predictor) predictor = {0};
    if (!session_enter(&session, "predicting", fault) ||
        !predictor_init(&predictor, model, rows, &options, row_text, 0, fault) ||
        !write_csv(&predictor, csv, fault)) {
        session_explain(&session, fault);
        return session.out_of_time && fault_advise(fault, "Raise time_limit_s.");
    }
    outcome->result = json_pack("{sI sO*}", "rows", (json_int_t)predictor.rows->x.rows, "metrics",
                                predictor.metrics);
    outcome->warnings = json_incref(predictor.warnings);
    session.precision = ACCEL_FLOAT64; /* its answers are those of float64 */
    session_account(&session, outcome);
    return true;
}
