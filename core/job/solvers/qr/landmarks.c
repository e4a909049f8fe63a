#include "core/job/solvers/qr/landmarks.h"

#include "core/analytics/kmeans.h"
#include "core/job/refusal.h"

/* Landmarks need only be spread like the rows, so a sample and a few iterations will do. */
#define KMEANS_ROWS_PER_CENTRE 200
#define KMEANS_ITERATIONS 10

bool qr_unit_landmarks(Matrix *landmarks, size_t width, const uint32_t *columns, size_t count,
                       Fault *fault)
{
    if (!matrix_restart(landmarks, width, count, count, fault))
        return false;
    for (size_t c = 0; c < count; c++) {
        matrix_append(landmarks, columns[c], 1);
        matrix_end_row(landmarks);
    }
    return true;
}

/* Lets the job be cancelled, without counting k-means' iterations as the solver's. */
static bool still_wanted(void *run, const FitProgress *progress)
{
    (void)progress;
    return run_monitor(run).proceed(run, &(FitProgress){0});
}

static bool find_centres(Matrix *centres, JobRun *run, const QrShard *shard, Fault *fault)
{
    size_t clusters = MIN(run->spec->qr.rank, shard->count);
    size_t count = MIN(shard->count, clusters * KMEANS_ROWS_PER_CENTRE);
    g_autofree uint32_t *rows = g_new(uint32_t, count);
    g_autofree double *weight = g_new(double, count);
    for (size_t k = 0; k < count; k++) {
        size_t position = k * shard->count / count;
        rows[k] = shard->rows[position];
        weight[k] = weight_or_one(shard->weight, position);
    }
    g_auto(Matrix) sample = {0};
    if (!matrix_gather(&sample, &shard->x, rows, count, fault))
        return false;

    AccelMatrix x = matrix_view(&sample);
    KmeansOptions options = {.clusters = clusters,
                             .restarts = 1,
                             .max_iterations = KMEANS_ITERATIONS,
                             .seed = run->spec->seed};
    Clustering clustering;
    /* With fewer distinct rows than centres, pivots find them all. */
    if (!kmeans_fit(run->workspace->accel, &x, weight, &options, &(FitMonitor){still_wanted, run},
                    &clustering, fault))
        return fault->error == ERR_TOO_FEW_DISTINCT_POINTS;
    for (size_t k = 0; k < clusters; k++)
        rows[k] = k;
    bool copied = matrix_gather(centres, &clustering.centres, rows, clusters, fault);
    clustering_clear(&clustering);
    return copied;
}

static bool same_columns(const Model *model, const Dataset *train)
{
    if (!model->table || !train->table)
        return !model->table && !train->table && model->base >= train->base &&
               model->base + model->features <= train->x.columns;
    Encoder shape = encoder_shape(train->table);
    g_auto(GStrv) ours = encoder_names(&shape);
    g_auto(GStrv) theirs = encoder_names(&model->encoder);
    return g_strv_equal((const char **)ours, (const char **)theirs);
}

bool qr_check_centres(JobSpec *spec, const Dataset *train, Fault *fault)
{
    const Model *model = spec->opened_model;
    size_t count = model->functions.vectors.rows;
    if (model->type != SVM_KMEANS)
        return job_refuse(fault, ERR_UNSUITABLE_MODEL, "qr", "centres",
                          "\"centres\" must name a kmeans model");
    if (!same_columns(model, train))
        return job_refuse(fault, ERR_UNSUITABLE_MODEL, "qr", "centres",
                          "the kmeans model has other columns than the dataset's features");
    if (count > QR_MAX_RANK || (job_gives(spec, "qr.rank") && spec->qr.rank != count))
        return job_refuse(fault, ERR_UNSUITABLE_MODEL, "qr", "centres",
                          "the kmeans model has %zu centres, so the rank must be that, and at "
                          "most %d",
                          count, QR_MAX_RANK);
    spec->qr.rank = count;
    return true;
}

/* Undoes the scaling of the kmeans model, and applies the job's own. */
static bool take_centres(Matrix *centres, const Model *kmeans, const Workspace *workspace,
                         Fault *fault)
{
    if (!kmeans)
        return fault_set(fault, ERR_NO_MODEL, "the job came without its centres");
    const Scaler *theirs = &kmeans->scaler;
    g_autofree double *shift = g_new(double, theirs->count);
    g_autofree double *factor = g_new(double, theirs->count);
    for (size_t c = 0; c < theirs->count; c++) {
        factor[c] = theirs->factor[c] ? 1 / theirs->factor[c] : 1;
        shift[c] = -theirs->shift[c] / factor[c];
    }
    Scaler inverse = {theirs->method, theirs->count, theirs->column, shift, factor};
    g_auto(Matrix) plain = {0};
    if (!scaler_apply(&inverse, &kmeans->functions.vectors, &plain, fault))
        return false;
    AccelMatrix x = matrix_view(&plain);
    return scaler_apply(&workspace->scaler, &x, centres, fault);
}

bool qr_find_landmarks(Matrix *landmarks, JobRun *run, const QrShard *shard, Fault *fault)
{
    const JobSpec *spec = run->spec;
    if (spec->model)
        return take_centres(landmarks, spec->opened_model, run->workspace, fault);
    if (spec->qr.landmarks == LANDMARKS_KMEANS)
        return find_centres(landmarks, run, shard, fault);
    if (spec->kernel.type != ACCEL_LINEAR)
        return true;
    size_t count;
    g_autofree uint32_t *columns = matrix_used_columns(&shard->x, &count, fault);
    return columns && (count > MIN(spec->qr.rank, shard->count) ||
                       qr_unit_landmarks(landmarks, shard->x.columns, columns, count, fault));
}
