/* The commands that run a job, and svmpool wait. */
#include "cli/arguments.h"
#include "cli/commands.h"
#include "cli/job_options.h"
#include "cli/pool.h"
#include "cli/save.h"
#include "cli/summary.h"
#include "cli/table_options.h"
#include "core/base/warning.h"
#include "core/model/formats/export.h"

/* Where to save what a job has made. Any may be NULL. */
typedef struct {
    char *output;
    char *range;
    char *predictions;
} Files;

static void files_clear(Files *files)
{
    g_free(files->output);
    g_free(files->range);
    g_free(files->predictions);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Files, files_clear)

static bool save_output(Client *client, const json_t *job, const char *file, Fault *fault)
{
    g_autofree char *path = path_with("/v1/jobs/%s/output", json_text(job, "id"));
    g_autoptr(GBytes) made = client_fetch(client, (Request){.path = path}, fault);
    return made && output_write(file, made, fault);
}

static bool save_files(Client *client, const json_t *job, const Files *files, Fault *fault)
{
    bool is_clustering = g_strcmp0(json_text(json_object_get(job, "spec"), "type"), "kmeans") == 0;
    const char *model = is_clustering ? NULL : json_text(job, "model");
    if (files->output &&
        !(model ? save_model(client, model, NULL, files->output, files->range, fault)
                : save_output(client, job, files->output, fault)))
        return false;
    return !files->predictions || save_output(client, job, files->predictions, fault);
}

/* Reports a job that has ended, and saves what it made. */
static Status report_job(Client *client, const json_t *job, const Files *files, bool json)
{
    Fault fault;
    if (json)
        print_json(stdout, job);
    if (!job_succeeded(job, &fault))
        return note_fault(&fault);
    if (!json)
        print_summary(job);
    if (!save_files(client, job, files, &fault))
        return note_fault(&fault);
    return json_is_false(json_at(job, "result.promotion.promoted")) ? STATUS_NOT_PROMOTED
                                                                    : STATUS_OK;
}

static bool attach_file(Client *client, json_t *spec, const char *key, const char *file,
                        const json_t *table, Fault *fault)
{
    if (!file)
        return true;
    json_auto_t *dataset = pool_dataset(client, file, table, fault);
    json_object_set(spec, key, json_object_get(dataset, "id"));
    return dataset;
}

/* A LIBSVM model cannot hold a scaling. If it is to be used alone, the job must not choose one. */
static bool disable_scaling(Client *client, json_t *spec, Fault *fault)
{
    g_autofree char *path = path_with("/v1/datasets/%s", json_text(spec, "dataset"));
    json_auto_t *dataset = client_call(client, (Request){.path = path}, fault);
    if (!dataset || json_object_get(dataset, "table"))
        return dataset;
    json_object_set_new(spec, "scale", json_string("none"));
    const json_t *warnings = json_object_get(dataset, "warnings");
    for (size_t w = 0; w < json_array_size(warnings); w++)
        if (warning_is(json_array_get(warnings, w), WARN_UNEQUAL_SCALES))
            note("a LIBSVM model alone cannot scale its rows: add --range FILE to train one that "
                 "does");
    return true;
}

static void note_estimates(const json_t *dry_run)
{
    const char *backend;
    json_t *seconds, *simulated = json_object_get(dry_run, "simulated");
    json_object_foreach (json_object_get(dry_run, "estimates"), backend, seconds) {
        bool is_simulated = false;
        for (size_t s = 0; s < json_array_size(simulated); s++)
            is_simulated |=
                g_strcmp0(json_string_value(json_array_get(simulated, s)), backend) == 0;
        g_autofree char *time = duration_text(json_number_value(seconds));
        note("likely time: %s on %s%s", time, backend, is_simulated ? " (simulated)" : "");
    }
}

static Status submit_only(Client *client, const json_t *spec, bool dry_run, bool json)
{
    Fault fault;
    Request request = {.path = dry_run ? "/v1/jobs?dry_run=true" : "/v1/jobs", .json = spec};
    json_auto_t *answer = client_call(client, request, &fault);
    if (!answer)
        return note_fault(&fault);
    note_warnings(json_object_get(answer, "warnings"));
    note_estimates(answer);
    if (json || dry_run)
        print_json(stdout, json ? answer : json_object_get(answer, "spec"));
    else
        print_value(json_object_get(answer, "id"));
    return STATUS_OK;
}

#define OUTPUT_OPTION(variable)                                                                    \
    TEXT_OPTION("output", 'o', variable, "FILE",                                                   \
                "Save the model in LIBSVM's format, or an analysis as CSV")
#define PREDICTIONS_OPTION(variable)                                                               \
    TEXT_OPTION("predictions", 0, variable, "FILE", "Save the held-out predictions as CSV")

static bool holds_rows_out(const json_t *spec)
{
    return json_object_get(spec, "folds") || json_object_get(spec, "holdout") ||
           json_object_get(spec, "search") || json_object_get(spec, "importance") ||
           g_strcmp0(json_string_value(json_object_get(spec, "threshold")), "auto") == 0;
}

/* `type` is NULL for training, whose --type chooses. */
static Status run_job(int argc, char **argv, const char *type, const char *summary)
{
    json_auto_t *spec = json_object(), *table = json_object();
    bool edges = g_strcmp0(type, "graph") == 0;
    if (type)
        json_object_set_new(spec, "type", json_string(type));
    g_autofree char *dataset = NULL, *test = NULL;
    g_auto(Files) files = {0};
    gboolean no_wait = false, dry_run = false, json = false;
    const GOptionEntry options[] = {
        TEXT_OPTION("dataset", 0, &dataset, "ID", "Use a stored dataset, not a file"),
        OUTPUT_OPTION(&files.output),
        FLAG_OPTION("no-wait", &no_wait, "Print the job's id, and leave it running"),
        FLAG_OPTION("dry-run", &dry_run, "Check the job, and print its parameters and likely time"),
        JSON_OPTION(&json),
        type ? (GOptionEntry){0}
             : (GOptionEntry)TEXT_OPTION("test", 0, &test, "FILE", "Score the model on these rows"),
        PREDICTIONS_OPTION(&files.predictions),
        RANGE_OPTION(&files.range),
        {0},
    };
    char **file = arguments_parse(argc, argv,
                                  (Syntax){"FILE", 0, 1, summary, options, job_options(spec),
                                           edges ? NULL : table_option_group(table, false)});
    if (!*file == !dataset)
        misused("expected either FILE or --dataset");
    if (dataset && !test && json_object_size(table))
        misused("a stored dataset has been read already, and takes no table options");
    const char *output = files.output, *range = files.range;
    if (files.predictions && (no_wait || dry_run || !(test || holds_rows_out(spec))))
        misused("--predictions needs a finished job with --folds, --holdout, --search or --test");
    if (output && (no_wait || dry_run))
        misused("--output needs a finished job");
    if (range && !output)
        misused("--range needs --output");
    check_range_option(range, NULL, output);
    bool libsvm_alone = !type && output && !range && !json_object_get(spec, "scale") &&
                        export_format_of_path(output) == &LIBSVM_FORMAT;
    if (edges)
        json_object_set_new(table, "format", json_string("edges"));
    if (dataset)
        json_object_set_new(spec, "dataset", json_lenient_string(dataset));

    Fault fault;
    g_autoptr(Client) client = client_new(&fault);
    if (!client || !attach_file(client, spec, "dataset", *file, table, &fault) ||
        !attach_file(client, spec, "test_dataset", test, table, &fault) ||
        (libsvm_alone && !disable_scaling(client, spec, &fault)))
        return note_fault(&fault);
    if (no_wait || dry_run)
        return submit_only(client, spec, dry_run, json);
    json_auto_t *job = pool_run(client, spec, &fault);
    return job ? report_job(client, job, &files, json) : note_fault(&fault);
}

Status command_train(int argc, char **argv)
{
    const char *summary =
        "Trains on CSV (name its --label), JSON, LIBSVM text or .npz, plain or compressed; - is "
        "standard "
        "input.\nThe file is sent unless the server has it. Ctrl-C cancels the job.";
    return run_job(argc, argv, NULL, summary);
}

Status command_profile(int argc, char **argv)
{
    return run_job(
        argc, argv, "profile",
        "Describes the columns of a dataset, and how they go with each other and its --label.");
}

Status command_kmeans(int argc, char **argv)
{
    return run_job(argc, argv, "kmeans",
                   "Clusters the rows of a dataset, and stores a model that assigns new rows.");
}

Status command_graph(int argc, char **argv)
{
    return run_job(argc, argv, "graph",
                   "Measures the network in an edge list: two vertex ids on each line.");
}

Status command_wait(int argc, char **argv)
{
    g_auto(Files) files = {0};
    gboolean json = false;
    const GOptionEntry options[] = {OUTPUT_OPTION(&files.output),
                                    PREDICTIONS_OPTION(&files.predictions),
                                    JSON_OPTION(&json),
                                    {0}};
    const char *summary = "Waits for a job and reports it. Ctrl-C leaves it running.";
    char **id = arguments_parse(argc, argv, (Syntax){"JOB", 1, 1, summary, options, NULL, NULL});

    Fault fault;
    g_autoptr(Client) client = client_new(&fault);
    json_auto_t *job = client ? pool_wait(client, *id, &fault) : NULL;
    return job ? report_job(client, job, &files, json) : note_fault(&fault);
}
