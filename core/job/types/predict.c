/* A job of the type "predict" applies a stored model to a stored dataset, and leaves a CSV file. */
#include "core/job/refusal.h"
#include "core/model/threshold.h"
#include "core/predict/match.h"
#include "core/predict/predict_csv.h"
#include "core/run/job_run.h"

static bool check(JobSpec *spec, Fault *fault)
{
    if (spec->threshold.rule == THRESHOLD_AUTO)
        return job_refuse(fault, ERR_INVALID_PARAMETER, "threshold", NULL,
                          "a predict job's threshold must be a number: only training chooses one");
    return spec->model || job_refuse(fault, ERR_MISSING_PARAMETER, "model", NULL,
                                     "a predict job needs a \"model\"");
}

/* A table's columns are matched only when the job runs, which then gives the warnings. */
static bool resolve(JobSpec *spec, const Dataset *rows, const Dataset *test G_GNUC_UNUSED,
                    json_t *warnings G_GNUC_UNUSED, Fault *fault)
{
    if (spec->probabilities && !model_has_probabilities(spec->opened_model))
        return job_refuse(fault, ERR_NO_PROBABILITIES, "probabilities", NULL,
                          "the model was trained without \"probability\"");
    if (spec->threshold.rule &&
        !model_check_threshold(spec->opened_model, spec->threshold.value, fault))
        return job_blame(fault, "threshold");
    json_auto_t *discarded = json_array();
    return model_check_rows(spec->opened_model, rows, discarded, fault) ||
           job_blame(fault, "dataset");
}

static PredictOptions options_of(const JobSpec *spec)
{
    return (PredictOptions){.decision_values = spec->decision_values,
                            .probabilities = spec->probabilities,
                            .threshold = spec->threshold.rule ? &spec->threshold.value : NULL};
}

static JobNeeds needs(const JobSpec *spec, const Dataset *rows)
{
    const Model *model = spec->opened_model;
    const PredictOptions options = options_of(spec);
    size_t row_text = predict_csv_row_bytes(model, &options).most;
    const BatchPlan plan = batch_plan(model, rows, &options, row_text, 0);
    uint64_t memory = model_memory(model) + plan.memory + plan.report_memory +
                      predictor_match_memory(model, rows);
    return (JobNeeds){
        .backend = spec->backend,
        .memory_bytes = memory,
        .host_bytes = memory,
        .work = {.products = plan.work, .loaded = rows->nonzeros},
        .least_output_bytes = rows->x.rows * predict_csv_row_bytes(model, &options).least,
    };
}

static bool predict(JobRun *run, JobOutcome *outcome, Fault *fault)
{
    const Model *model = run->spec->opened_model;
    PredictOptions options = options_of(run->spec);
    options.accel = run->workspace->accel;
    options.monitor = run_monitor(run);
    size_t row_text = predict_csv_row_bytes(model, &options).most;
    g_auto(Predictor) predictor = {0};
    if (!predictor_init(&predictor, model, run->train, &options, row_text, 0, fault) ||
        !predict_csv_all(&predictor, &run->task->output, fault))
        return false;
    outcome->result = json_pack("{ss sI so* sO* sO*}",                             //
                                "model", run->spec->model,                         //
                                "rows", (json_int_t)predictor.rows->x.rows,        //
                                "threshold", predictor_threshold_json(&predictor), //
                                "metrics", predictor.metrics,                      //
                                "report", predictor.report);
    json_array_extend(run->warnings, predictor.warnings);
    return true;
}

const JobFunctions PREDICT_JOB = {check,   resolve,      needs,
                                  predict, "predicting", .takes_edges = true};
