#include "core/job/types/analysis.h"

#include <math.h>

#include "core/data/warning.h"
#include "core/job/types/svm/defaults.h"

#define KMEANS_TOLERANCE 1e-6
#define BYTES_PER_ENTRY 12
#define BYTES_PER_ITEM                                                                             \
    32 /* a row to cluster, a value of a centre or to rank, or an end of an edge */
#define USUAL_ITERATIONS 30
#define SORT_STEPS 50 /* multiply-adds that sorting one value is worth */
#define SLOW_GRAPH_EDGES 1000000

bool analysis_takes(JobType type, const char *parameter)
{
    static const char *const ALL[] = {"dataset",   "name",         "type",     "backend",
                                      "precision", "time_limit_s", "priority", NULL};
    static const char *const KMEANS[] = {"clusters",  "init", "restarts", "max_iterations",
                                         "tolerance", "seed", "scale",    NULL};
    return g_strv_contains(ALL, parameter) ||
           (type == JOB_KMEANS && g_strv_contains(KMEANS, parameter));
}

static bool check_device(const JobSpec *spec, Fault *fault)
{
    const char *code = "invalid_parameter", *type = JOB_TYPE_NAMES[spec->job_type];
    if (spec->precision == PRECISION_FLOAT32)
        return job_refuse(fault, code, "precision", NULL, "a %s job works only in float64", type);
    if (spec->job_type == JOB_GRAPH && spec->backend != BACKEND_AUTO &&
        spec->backend != BACKEND_CPU)
        return job_refuse(fault, code, "backend", NULL, "only the CPU runs a graph job");
    return spec->backend != BACKEND_XRT ||
           job_refuse(fault, code, "backend", NULL, "a %s job runs on cpu, cuda or opencl", type);
}

bool analysis_spec_read(JobSpec *spec, json_t *json, Fault *fault)
{
    const char *key;
    json_t *value;
    json_object_foreach (json, key, value)
        if (!json_is_null(value) && !analysis_takes(spec->job_type, key))
            return job_refuse(fault, "unused_parameter", key, NULL,
                              "\"%s\" would have no effect on a %s job", key,
                              JOB_TYPE_NAMES[spec->job_type]);
    if (spec->job_type == JOB_KMEANS) {
        spec->type = SVM_KMEANS;
        if (!job_is_given(json, "tolerance"))
            spec->tolerance = KMEANS_TOLERANCE;
    }
    return check_device(spec, fault);
}

static bool check_graph(const Dataset *dataset, json_t *warnings, Fault *fault)
{
    if (dataset->format != DATASET_EDGES) {
        job_refuse(fault, "not_a_graph", "dataset", NULL,
                   "a graph job needs an edge list, and the dataset was read as %s",
                   dataset_format_name(dataset->format));
        return fault_advise(fault, "Upload it with format=edges.");
    }
    if (dataset->features > 2)
        warning_add(warnings, "unweighted",
                    "the edges have weights or times, which play no part in these measures");
    if (dataset->x.rows > SLOW_GRAPH_EDGES)
        warning_add(warnings, "long_job",
                    "the time grows as vertices times edges, so %zu edges may take hours",
                    dataset->x.rows);
    return true;
}

static bool check_clusters(JobSpec *spec, const Dataset *dataset, json_t *warnings, Fault *fault)
{
    size_t clusters = spec->clusters;
    if (clusters > dataset->x.rows)
        return job_refuse(fault, "too_few_points", "clusters", NULL,
                          "%zu clusters need as many rows, and the dataset has %zu", clusters,
                          dataset->x.rows);
    if (dataset->table && !job_check_features(dataset, fault))
        return false;
    settle_scale(spec, dataset);
    repeat_dataset_warnings(spec, dataset, warnings);
    return true;
}

bool analysis_resolve(JobSpec *spec, const Dataset *dataset, json_t *warnings, Fault *fault)
{
    if (spec->job_type == JOB_GRAPH)
        return check_graph(dataset, warnings, fault);
    if (spec->job_type == JOB_KMEANS)
        return check_clusters(spec, dataset, warnings, fault);
    json_auto_t *of_dataset = dataset_warnings(dataset);
    json_array_extend(warnings, of_dataset);
    return true;
}

JobNeeds analysis_needs(const JobSpec *spec, const Dataset *dataset)
{
    double rows = dataset->x.rows, entries = matrix_entries(&dataset->x);
    JobNeeds needs = {.backend = spec->backend, .float64 = true, .analytics = true};
    if (spec->job_type == JOB_KMEANS) {
        double centre_values = fmin(dataset->x.columns, entries) * spec->clusters;
        needs.memory_bytes = BYTES_PER_ENTRY * entries + BYTES_PER_ITEM * (rows + centre_values);
        needs.work = entries * spec->clusters * spec->restarts * USUAL_ITERATIONS;
    } else if (spec->job_type == JOB_PROFILE) {
        needs.memory_bytes = BYTES_PER_ITEM * (entries + rows);
        needs.work = entries * SORT_STEPS;
    } else {
        needs.backend = BACKEND_CPU;
        needs.memory_bytes = BYTES_PER_ITEM * 2 * rows;
        needs.work = rows * rows;
    }
    return needs;
}

bool analysis_run(JobRunner *runner, const JobSpec *spec, const Dataset *dataset,
                  const JobMonitor *monitor, JobOutcome *outcome, Fault *fault)
{
    static Analysis *const ANALYSES[] = {
        [JOB_KMEANS] = analyse_clusters,
        [JOB_PROFILE] = analyse_columns,
        [JOB_GRAPH] = analyse_graph,
    };
    *outcome = (JobOutcome){0};
    job_runner_forget(runner);
    g_auto(Session) session = session_new(runner, spec, dataset, monitor);
    bool done = session_enter(&session, "analysing", fault) &&
                ANALYSES[spec->job_type](&session, outcome, fault);
    job_runner_forget(runner);
    if (!done) {
        session_explain(&session, fault);
        if (session.out_of_time)
            fault_advise(fault, "Raise time_limit_s.");
        job_outcome_clear(outcome);
        return false;
    }
    outcome->warnings = json_incref(session.warnings);
    session.precision = ACCEL_FLOAT64;
    session_account(&session, outcome);
    return true;
}

void figures_to_json(const Figure *figures, size_t count, json_t *object)
{
    for (size_t f = 0; f < count; f++)
        json_object_set_new(object, figures[f].name, number_json(figures[f].value));
}

void figures_to_heading(const Figure *figures, size_t count, GString *csv)
{
    for (size_t f = 0; f < count; f++)
        g_string_append_printf(csv, ",%s", figures[f].name);
    g_string_append_c(csv, '\n');
}

void figures_to_row(const Figure *figures, size_t count, GString *csv)
{
    for (size_t f = 0; f < count; f++) {
        g_string_append_c(csv, ',');
        if (isfinite(figures[f].value))
            g_string_append(csv, number_text(figures[f].value).text);
    }
    g_string_append_c(csv, '\n');
}
