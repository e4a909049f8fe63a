/* LIBSVM's svm-train. Its output has the lines that scripts parse, and any failure exits with 1. */
#include "cli/commands.h"
#include "cli/libsvm/local.h"
#include "cli/libsvm/settings.h"
#include "cli/pool.h"
#include "cli/progress.h"
#include "core/base/warning.h"
#include "core/model/formats/export.h"
#include "core/run/job_run.h"

typedef struct {
    json_t *result;
    GBytes *model_text; /* NULL after cross-validation */
} Trained;

static void trained_clear(Trained *trained)
{
    json_decref(trained->result);
    g_bytes_unref(trained->model_text);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Trained, trained_clear)

/* The warnings suggest job parameters, and LIBSVM has no flag for this one. */
static void advise_on_scaling(const json_t *warnings)
{
    for (size_t w = 0; w < json_array_size(warnings); w++)
        if (warning_is(json_array_get(warnings, w), WARN_UNEQUAL_SCALES))
            note("to scale, use svm-scale first, or svmpool train --scale standard");
}

static bool show_progress(void *spec, const JobProgress *progress)
{
    if (progress_is_due()) {
        json_auto_t *json = job_progress_json(progress);
        progress_show_job(json, ((const JobSpec *)spec)->tolerance);
    }
    return true;
}

static bool run_here(JobSpec *spec, const Dataset *rows, bool quiet, JobOutcome *outcome,
                     Fault *fault)
{
    json_auto_t *warnings = json_array();
    if (!job_spec_resolve(spec, rows, NULL, warnings, fault))
        return false;
    note_warnings(warnings);
    advise_on_scaling(warnings);

    g_autoptr(Accel) accel = device_open(NULL, NULL, fault);
    if (!accel)
        return false;
    g_autoptr(Workspace) workspace = workspace_new(accel);
    JobTask task = {spec, rows, .monitor = {quiet ? NULL : show_progress, spec}};
    bool ran = task_run(workspace, &task, outcome, fault);
    progress_clear();
    note_warnings(outcome->warnings);
    return ran;
}

static bool train_here(const Settings *settings, Trained *trained, Fault *fault)
{
    g_autoptr(Dataset) rows = local_dataset(settings->training_file, fault);
    if (!rows)
        return false;
    json_auto_t *description = dataset_describe(rows);
    json_auto_t *job = settings_job(settings, description);
    g_autoptr(JobSpec) spec = job_spec_parse(job, fault);
    g_auto(JobOutcome) outcome = {0};
    if (!spec || !run_here(spec, rows, settings->quiet, &outcome, fault))
        return false;

    trained->result = json_incref(outcome.result);
    if (settings->folds)
        return true;
    g_autoptr(Model) model = model_open(outcome.model, fault);
    trained->model_text = model ? export_to_bytes(&LIBSVM_FORMAT, model, fault) : NULL;
    return trained->model_text;
}

/* Cross-validation on the pool also stores a model. A script's grid search would leave hundreds. */
static void discard_model(Client *client, const char *id)
{
    Fault ignored;
    g_autofree char *path = path_with("/v1/models/%s", id);
    json_decref(client_call(client, (Request){.method = "DELETE", .path = path}, &ignored));
}

static bool train_on_pool(const Settings *settings, Trained *trained, Fault *fault)
{
    g_autoptr(Client) client = client_new(fault);
    json_auto_t *dataset =
        client ? pool_dataset(client, settings->training_file, NULL, fault) : NULL;
    if (!dataset)
        return false;
    json_auto_t *spec = settings_job(settings, dataset);
    json_auto_t *job = pool_run(client, spec, fault);
    advise_on_scaling(json_object_get(job, "warnings"));
    if (!job || !job_succeeded(job, fault))
        return false;

    trained->result = json_incref(json_object_get(job, "result"));
    if (settings->folds) {
        discard_model(client, json_text(job, "model"));
        return true;
    }
    trained->model_text =
        pool_export(client, json_text(job, "model"), LIBSVM_FORMAT.name, NULL, fault);
    return trained->model_text;
}

static void print_text(const char *text)
{
    fputs(text, stdout);
}

static void print_validation(SvmType type, const json_t *metrics)
{
    if (svm_is_regression(type)) {
        printf("Cross Validation Mean squared error = %g\n", number_at(metrics, "mse"));
        printf("Cross Validation Squared correlation coefficient = %g\n",
               number_at(metrics, "squared_correlation"));
    } else {
        printf("Cross Validation Accuracy = %g%%\n", 100 * number_at(metrics, "accuracy"));
    }
}

static bool train(const Settings *settings, Fault *fault)
{
    const char *url = g_getenv("SVMPOOL_URL");
    g_auto(Trained) trained = {0};
    if (!(url && *url ? train_on_pool : train_here)(settings, &trained, fault))
        return false;
    if (settings->folds) {
        print_validation(settings->param.svm_type, json_at(trained.result, "cv.metrics"));
        return true;
    }
    if (!settings->quiet)
        libsvm_print_result(trained.result, settings->param.svm_type,
                            json_object_size(settings->class_weight), print_text);
    return output_write(settings->model_file, trained.model_text, fault);
}

Status command_svm_train(int argc, char **argv)
{
    if (argc == 1 || g_str_equal(argv[1], "--help")) {
        fputs(SVM_TRAIN_USAGE, stdout);
        return argc == 1 ? STATUS_FAILED : STATUS_OK;
    }
    Fault fault;
    g_auto(Settings) settings = {0};
    if (settings_parse(&settings, argv, &fault) && train(&settings, &fault))
        return STATUS_OK;
    note_fault(&fault);
    return STATUS_FAILED;
}
