#include "library/train.h"

#include "core/data/borrowed.h"
#include "core/data/options.h"
#include "core/job/refusal.h"
#include "library/model.h"
#include "library/rows.h"

#define MAX_CLASSES 4096
/* What a kernel value costs beyond its dot product, with the solver's steps, in multiply-adds. */
#define STEP_WORK 100

bool local_job_parse(LocalJob *job, json_t *parameters, Fault *fault)
{
    static const char *const OF_THE_SERVICE[] = {"dataset",  "test_dataset", "name",   "backend",
                                                 "priority", "warm_start",   "promote"};
    for (size_t p = 0; p < G_N_ELEMENTS(OF_THE_SERVICE); p++)
        if (json_object_get(parameters, OF_THE_SERVICE[p])) {
            job_refuse(fault, ERR_UNUSED_PARAMETER, OF_THE_SERVICE[p], NULL,
                       "\"%s\" would have no effect: it applies only to the service",
                       OF_THE_SERVICE[p]);
            return false;
        }
    json_object_set_new(parameters, "dataset", json_string("arrays"));
    job->spec = job_spec_parse(parameters, fault);
    if (!job->spec || !job_holds_rows_out(job->spec) || job_gives(job->spec, "split"))
        return job->spec;

    /* Its folds are shuffled row by row, as in scikit-learn and LIBSVM. */
    json_object_set_new(parameters, "split", json_string("random"));
    job_spec_free(job->spec);
    job->spec = job_spec_parse(parameters, fault);
    return job->spec;
}

/* Counting a regression's targets as classes would only take time. */
static size_t classes_to_count(const JobSpec *spec)
{
    if (spec->job_type == JOB_TYPE_AUTO)
        return DATASET_MAX_CLASSES;
    return svm_is_classifier(spec->type) ? MAX_CLASSES : 2;
}

static bool defaults_follow_columns(const JobSpec *spec)
{
    return spec->scale != SCALE_NONE ||
           (kernel_takes(spec->kernel.type, TAKES_GAMMA) && spec->gamma_rule == GAMMA_SCALE);
}

bool local_job_prepare(LocalJob *job, const Dataset *arrays, Call *call)
{
    JobSpec *spec = job->spec;
    job->rows =
        dataset_borrow(arrays, classes_to_count(spec), defaults_follow_columns(spec), &call->fault);
    job->warnings = json_array();
    if (!job->rows || !job_spec_resolve(spec, job->rows, NULL, job->warnings, &call->fault))
        return false;

    const AccelMatrix *x = &arrays->x;
    double values = (double)job_spec_fits(spec, x->rows) * (double)x->rows * (double)x->rows;
    if (!call_open_device(call, values * (mean_entries(x) + STEP_WORK)))
        return false;
    job->workspace = workspace_new(call->accel);
    job->task = (JobTask){spec, job->rows, .monitor = {call_proceed, call},
                          .skips_training_score = true, .skips_fingerprints = true};
    return true;
}

void local_job_clear(LocalJob *job)
{
    workspace_free(job->workspace);
    json_decref(job->warnings);
    dataset_free(job->rows);
    job_spec_free(job->spec);
}

static json_t *read_parameters(const char *text, Fault *fault)
{
    json_error_t error;
    json_t *parameters = json_loads(text ? text : "{}", JSON_REJECT_DUPLICATES, &error);
    if (!parameters)
        fault_set(fault, ERR_MALFORMED_JSON, "the parameters are not JSON: %s", error.text);
    return parameters;
}

static char *report_of(const LocalJob *job, const JobOutcome *outcome)
{
    json_auto_t *parameters = job_spec_json(job->spec);
    json_object_del(parameters, "dataset");
    json_object_del(parameters, "backend");
    json_object_del(parameters, "priority");
    json_array_extend(job->warnings, outcome->warnings);
    json_auto_t *report = json_pack("{sO sO sO}", "parameters", parameters, "result",
                                    outcome->result, "warnings", job->warnings);
    return json_dumps(report, JSON_COMPACT);
}

static SvmpoolModel *train(const SvmpoolMatrix *x, const double *y, const double *weights,
                           const char *text, Call *call)
{
    Fault *fault = &call->fault;
    json_auto_t *parameters = check_headroom(fault) ? read_parameters(text, fault) : NULL;
    g_auto(Rows) rows = {0};
    g_auto(LocalJob) job = {0};
    if (!parameters || !local_job_parse(&job, parameters, fault) ||
        !rows_borrow(&rows, x, 1, fault))
        return NULL;

    Dataset arrays = {rows.x,       .y = y, .weight = weights, .base = 1, .positional = true,
                      .dense = true};
    g_auto(JobOutcome) outcome = {0};
    if (!local_job_prepare(&job, &arrays, call) ||
        !task_run(job.workspace, &job.task, &outcome, fault))
        return NULL;
    workspace_forget(job.workspace); /* the model may need the room */

    g_autoptr(SvmpoolModel) model = public_model_open(outcome.model, fault);
    if (!model)
        return NULL;
    model->report = report_of(&job, &outcome);
    return model->report || fault_no_memory(fault) ? g_steal_pointer(&model) : NULL;
}

SvmpoolModel *svmpool_train(const SvmpoolMatrix *x, const double *y, const double *weights,
                            const char *parameters, const SvmpoolOptions *options,
                            SvmpoolError *error)
{
    g_auto(Call) call = call_begin(options);
    SvmpoolModel *model = train(x, y, weights, parameters, &call);
    if (!model)
        error_from_fault(error, &call.fault);
    return model;
}
