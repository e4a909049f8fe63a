#include "core/analytics/kmeans.h"
#include "core/base/warning.h"
#include "core/job/features.h"
#include "core/job/refusal.h"
#include "core/job/types/analysis.h"
#include "core/predict/predict_csv.h"

#define DEFAULT_TOLERANCE 1e-6
#define USUAL_ITERATIONS 30
#define DISTANCE_OVERHEAD 16     /* multiply-adds that comparing a distance is worth */
#define MOST_CENTRE_VALUES 10000 /* in a result */

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Clustering, clustering_clear)

/* By column name for a table, and else by index, without the zeros. */
static json_t *centres_json(const AccelMatrix *centres, const Encoder *encoder)
{
    g_auto(GStrv) names = encoder->table ? encoder_names(encoder) : NULL;
    json_t *list = json_array();
    for (size_t c = 0; c < centres->rows; c++) {
        json_t *centre = json_object();
        for (RowEntry entry = row_entries(centres, c); next_entry(&entry);) {
            NumberText index = number_text(entry.column);
            json_object_set_new(centre, names ? names[entry.column - 1] : index.text,
                                number_json(entry.value));
        }
        json_array_append_new(list, centre);
    }
    return list;
}

/* As they were scaled for clustering, and in their columns' own units. */
static bool add_centres(json_t *result, const AccelMatrix *centres, const Workspace *workspace,
                        Fault *fault)
{
    if (matrix_length(centres) > MOST_CENTRE_VALUES)
        return true;
    Scaler inverse = workspace->scaler;
    g_autofree double *shift = g_new(double, inverse.count), *factor = g_new(double, inverse.count);
    for (size_t c = 0; c < inverse.count; c++) {
        shift[c] = -inverse.shift[c] * inverse.factor[c];
        factor[c] = 1 / inverse.factor[c];
    }
    inverse.shift = shift;
    inverse.factor = factor;
    g_auto(Matrix) unscaled = {0};
    if (!scaler_apply(&inverse, centres, &unscaled, fault))
        return false;
    const AccelMatrix rows = matrix_view(&unscaled);
    json_object_set_new(result, "centres", centres_json(centres, &workspace->encoder));
    json_object_set_new(result, "unscaled_centres", centres_json(&rows, &workspace->encoder));
    return true;
}

static json_t *result_json(const JobRun *run, const Clustering *clustering)
{
    json_t *sizes = json_array(), *costs = json_array();
    for (size_t c = 0; c < clustering->centres.rows; c++)
        json_array_append_new(sizes, json_integer((json_int_t)clustering->sizes[c]));
    for (int64_t r = 0; r < run->spec->restarts; r++)
        json_array_append_new(costs, number_json(clustering->costs[r]));
    return json_pack("{so sI sb sI so so}",                            //
                     "objective", number_json(clustering->cost),       //
                     "iterations", (json_int_t)clustering->iterations, //
                     "converged", clustering->converged,               //
                     "rows", (json_int_t)run->rows.count,              //
                     "sizes", sizes,                                   //
                     "costs", costs);
}

static bool make_model(Model draft, const Clustering *clustering, JobOutcome *outcome, Fault *fault)
{
    size_t count = clustering->centres.rows;
    g_autofree double *sizes = g_new(double, count);
    for (size_t c = 0; c < count; c++)
        sizes[c] = (double)clustering->sizes[c];
    draft.type = SVM_KMEANS;
    draft.functions = (DecisionFunctions){
        .vectors = clustering->centres,
        .classes = 2,
        .class_start = (const uint64_t[]){0, count, count},
        .coef = sizes,
        .rho = &(const double){0},
    };
    outcome->description = model_describe(&draft);
    outcome->model = model_encode(&draft, NULL, 1, fault);
    return outcome->model;
}

/* The job's output is what its model predicts for the rows. */
static bool write_clusters(JobRun *run, GBytes *stored, Fault *fault)
{
    g_autoptr(Model) model = model_open(stored, fault);
    if (!model)
        return false;
    const PredictOptions options = {.accel = run->workspace->accel, .monitor = run_monitor(run)};
    size_t row_text = predict_csv_row_bytes(model, &options).most;
    g_auto(Predictor) predictor = {0};
    return predictor_init(&predictor, model, run->train, &options, row_text, 0, fault) &&
           predict_csv_all(&predictor, &run->task->output, fault);
}

static bool cluster(JobRun *run, JobOutcome *outcome, Fault *fault)
{
    const JobSpec *spec = run->spec;
    const Dataset *train = run->train;
    Workspace *workspace = run->workspace;
    if (!run_select_rows(run, fault) ||
        !workspace_prepare(workspace, spec, train, &run->rows, fault))
        return false;
    run->load_s = run_elapsed_s(run);
    run->done.total = spec->restarts;

    KmeansOptions options = {spec->clusters,       spec->init,      spec->restarts,
                             spec->max_iterations, spec->tolerance, spec->seed};
    FitMonitor monitor = run_monitor(run);
    g_auto(Clustering) clustering = {0};
    if (!kmeans_fit(workspace->accel, &workspace->x, train->weight, &options, &monitor, &clustering,
                    fault))
        return false;
    if (!clustering.converged)
        warning_add(run->warnings, WARN_NOT_CONVERGED,
                    "the cost was still falling at max_iterations");
    outcome->result = result_json(run, &clustering);
    return add_centres(outcome->result, &clustering.centres, workspace, fault) &&
           make_model(workspace_draft(workspace, spec), &clustering, outcome, fault) &&
           (!run->task->output.write || write_clusters(run, outcome->model, fault));
}

static bool check(JobSpec *spec, Fault *fault)
{
    if (!job_gives(spec, "tolerance"))
        spec->tolerance = DEFAULT_TOLERANCE;
    return analysis_check(spec, fault);
}

static bool resolve(JobSpec *spec, const Dataset *dataset, const Dataset *test G_GNUC_UNUSED,
                    json_t *warnings, Fault *fault)
{
    size_t clusters = spec->clusters;
    if (clusters > dataset->x.rows)
        return job_refuse(fault, ERR_TOO_FEW_POINTS, "clusters", NULL,
                          "%zu clusters need as many rows, and the dataset has %zu", clusters,
                          dataset->x.rows);
    settle_scale(spec, dataset, warnings);
    return !dataset->table || check_features(dataset, fault);
}

static JobNeeds needs(const JobSpec *spec, const Dataset *dataset)
{
    EncodedSize size = encoded_size(dataset);
    double entries = size.entries, items = dataset->x.rows + size.columns * spec->clusters;
    double iterations = (double)spec->restarts * USUAL_ITERATIONS;
    double for_a_centre = entries + DISTANCE_OVERHEAD * (double)dataset->x.rows;
    return analysis_needs(spec,
                          size.text_bytes + MATRIX_ENTRY_BYTES * entries + BYTES_PER_ITEM * items,
                          (JobWork){.products = iterations * spec->clusters * for_a_centre,
                                    .calls = iterations,
                                    .loaded = entries});
}

const JobFunctions KMEANS_JOB = {check, resolve, needs, cluster, .stage = "analysing"};
