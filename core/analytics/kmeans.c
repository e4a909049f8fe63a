#include "core/analytics/kmeans.h"

#include <math.h>
#include <string.h>

#include "core/analytics/clusters.h"
#include "core/base/random.h"

enum {
    AUDITED_ROWS = 32,
    SPARE_REFILLS = 100, /* beyond one for each cluster */
};

typedef struct {
    const KmeansOptions *options;
    const FitMonitor *monitor;
    const AccelAnalytics *device;
    Compact compact;
    AccelPoints *points;
    Clusters clusters;
    FitProgress progress;

    double *centres; /* dense, over the compact columns */
    double *best_centres;
    uint32_t *nearest; /* by row, as are the next two */
    double *distance;
    double *chance; /* of being drawn as the next starting centre */
} Lloyd;

void clustering_clear(Clustering *clustering)
{
    free((void *)clustering->centres.start);
    free((void *)clustering->centres.column);
    free((void *)clustering->centres.value);
    free(clustering->sizes);
    free(clustering->costs);
    *clustering = (Clustering){0};
}

static void lloyd_clear(Lloyd *lloyd)
{
    if (lloyd->points)
        lloyd->device->unload_points(lloyd->points);
    clusters_clear(&lloyd->clusters);
    compact_clear(&lloyd->compact);
    free(lloyd->centres);
    free(lloyd->best_centres);
    free(lloyd->nearest);
    free(lloyd->distance);
    free(lloyd->chance);
}

static bool lloyd_init(Lloyd *lloyd, const Accel *accel, const AccelMatrix *original,
                       const double *weight, Fault *fault)
{
    lloyd->device = analytics_of(accel, fault);
    if (!lloyd->device || !compact_init(&lloyd->compact, original, fault))
        return false;
    const AccelMatrix *x = &lloyd->compact.x;
    size_t count = lloyd->options->clusters;
    lloyd->clusters = (Clusters){x, weight, count, .threads = accel->host_threads};
    lloyd->centres = BIG_ARRAY(double, x->columns *count);
    lloyd->best_centres = BIG_ARRAY(double, x->columns *count);
    lloyd->nearest = BIG_ARRAY(uint32_t, x->rows);
    lloyd->distance = BIG_ARRAY(double, x->rows);
    lloyd->chance = BIG_ARRAY(double, x->rows);
    if (!lloyd->centres || !lloyd->best_centres || !lloyd->nearest || !lloyd->distance ||
        !lloyd->chance)
        return fault_no_memory(fault);
    AccelError error;
    lloyd->points = lloyd->device->load_points(accel->device, x, &error);
    return lloyd->points ? clusters_init(&lloyd->clusters, fault) : fault_from_accel(fault, &error);
}

static bool find_nearest(Lloyd *lloyd, const double *centres, size_t count, Fault *fault)
{
    AccelError error;
    return analysis_proceed(lloyd->monitor, lloyd->progress, fault) &&
           (lloyd->device->nearest(lloyd->points, centres, count, lloyd->nearest, lloyd->distance,
                                   &error) ||
            fault_from_accel(fault, &error));
}

/* Sums a value for each row, by weight. */
static bool weighted_total(const Lloyd *lloyd, const double *values, double *total, Fault *fault)
{
    const double *weight = lloyd->clusters.weight;
    double sum = 0;
    if (weight) {
        for (size_t row = 0; row < lloyd->compact.x.rows; row++)
            sum += weight[row] > 0 ? weight[row] * values[row] : 0;
    } else {
#pragma omp simd reduction(+ : sum)
        for (size_t row = 0; row < lloyd->compact.x.rows; row++)
            sum += values[row];
    }
    *total = sum;
    if (isfinite(sum))
        return true;
    fault_set(fault, ERR_OVERFLOW_IN_FIT, "the rows are too far apart to square distances");
    return fault_advise(fault, "Divide the largest columns by a constant.");
}

static bool refuse_too_few(size_t distinct, size_t clusters, Fault *fault)
{
    fault_set(fault, ERR_TOO_FEW_DISTINCT_POINTS,
              "%zu clusters need as many distinct rows, and there %s %zu", clusters,
              distinct == 1 ? "is" : "are", distinct);
    return fault_advise(fault, "Ask for fewer clusters.");
}

/* The row at which the running total of weighted chances passes `mark`. */
static size_t row_at(const Lloyd *lloyd, double mark)
{
    size_t chosen = 0;
    for (size_t row = 0; row < lloyd->compact.x.rows && mark >= 0; row++) {
        double chance = weight_or_one(lloyd->clusters.weight, row) * lloyd->chance[row];
        if (chance > 0) {
            chosen = row;
            mark -= chance;
        }
    }
    return chosen;
}

/* A row that is a centre already has no chance, and nor have its copies. */
static void lower_chances(Lloyd *lloyd, bool first)
{
    bool forgy = lloyd->options->init == KMEANS_FORGY;
    for (size_t row = 0; row < lloyd->compact.x.rows; row++) {
        double chance = forgy ? lloyd->distance[row] > 0 : lloyd->distance[row];
        lloyd->chance[row] = first || chance < lloyd->chance[row] ? chance : lloyd->chance[row];
    }
}

static bool choose_first_centres(Lloyd *lloyd, Random *random, Fault *fault)
{
    const AccelMatrix *x = &lloyd->compact.x;
    size_t count = lloyd->options->clusters;
    for (size_t row = 0; row < x->rows; row++)
        lloyd->chance[row] = 1;
    for (size_t c = 0;; c++) {
        double total;
        if (!weighted_total(lloyd, lloyd->chance, &total, fault))
            return false;
        if (total == 0)
            return refuse_too_few(c, count, fault);
        size_t row = row_at(lloyd, total * random_unit(random));
        double *centre = memset(lloyd->centres + c * x->columns, 0, x->columns * sizeof *centre);
        for (RowEntry entry = row_entries(x, row); next_entry(&entry);)
            centre[entry.column] = entry.value;
        if (c + 1 == count)
            return true;
        if (!find_nearest(lloyd, centre, 1, fault))
            return false;
        lower_chances(lloyd, c == 0);
    }
}

/* It ends on an assignment, so the cost and the sizes are those of the centres that it leaves. */
static bool iterate(Lloyd *lloyd, Clustering *run, Fault *fault)
{
    const KmeansOptions *options = lloyd->options;
    clusters_empty(&lloyd->clusters);
    for (size_t refills = 0;; run->iterations++, lloyd->progress.iterations++) {
        double before = run->cost;
        if (!find_nearest(lloyd, lloyd->centres, options->clusters, fault) ||
            !weighted_total(lloyd, lloyd->distance, &run->cost, fault))
            return false;
        size_t moved = clusters_move(&lloyd->clusters, lloyd->nearest);
        if (run->iterations > 0) {
            lloyd->progress.gap = before > 0 ? (before - run->cost) / before : 0;
            run->converged = moved == 0 || lloyd->progress.gap <= options->tolerance;
        }
        bool capped = options->max_iterations && run->iterations >= options->max_iterations;
        if (clusters_refill(&lloyd->clusters, lloyd->distance)) {
            if (++refills > options->clusters + SPARE_REFILLS)
                return fault_set(fault, ERR_TOO_FEW_DISTINCT_POINTS,
                                 "the rows are too nearly equal to fill %zu clusters",
                                 options->clusters);
        } else if (run->converged || capped) {
            return true;
        }
        clusters_means(&lloyd->clusters, lloyd->centres);
    }
}

/* Holds the device's last answer for a few rows to the host's own. */
static bool audit(const Lloyd *lloyd, Fault *fault)
{
    const AccelMatrix *x = &lloyd->compact.x;
    size_t count = lloyd->options->clusters;
    AUTO_FREE double *norms = NEW_ARRAY(double, count);
    if (!norms)
        return fault_no_memory(fault);
    for (size_t c = 0; c < count; c++)
        norms[c] = dense_norm(lloyd->centres + c * x->columns, x->columns);
    for (size_t row = 0; row < x->rows; row += x->rows / AUDITED_ROWS + 1) {
        uint32_t which, claimed = lloyd->nearest[row];
        double least = nearest_centre(x, row, lloyd->centres, norms, count, &which);
        double own = centre_distance(x, row, lloyd->centres + claimed * x->columns, norms[claimed]);
        if (fmax(fabs(lloyd->distance[row] - least), own - least) > 1e-6 * least + 1e-300)
            return fault_set(fault, ERR_AUDIT_FAILED,
                             "the device found row %zu's nearest centre wrongly", row + 1);
    }
    return true;
}

static bool keep_centres(const Lloyd *lloyd, AccelMatrix *centres, size_t width, Fault *fault)
{
    size_t count = lloyd->options->clusters, columns = lloyd->compact.x.columns, entries = 0;
    for (size_t v = 0; v < count * columns; v++)
        entries += lloyd->best_centres[v] != 0;
    uint64_t *start = NEW_ARRAY(uint64_t, count + 1);
    uint32_t *column = NEW_ARRAY(uint32_t, entries);
    double *value = NEW_ARRAY(double, entries);
    *centres = (AccelMatrix){count, width, start, column, .value = value};
    if (!start || !column || !value)
        return fault_no_memory(fault);
    for (size_t cluster = 0, e = 0; cluster < count; start[++cluster] = e) {
        for (size_t c = 0; c < columns; c++) {
            column[e] = lloyd->compact.source[c];
            value[e] = lloyd->best_centres[cluster * columns + c];
            e += value[e] != 0;
        }
    }
    return true;
}

static bool run_restarts(Lloyd *lloyd, Clustering *best, Fault *fault)
{
    const KmeansOptions *options = lloyd->options;
    best->sizes = NEW_ARRAY(uint64_t, options->clusters);
    best->costs = NEW_ARRAY(double, options->restarts);
    if (!best->sizes || !best->costs)
        return fault_no_memory(fault);
    Random random = {options->seed};
    for (size_t r = 0; r < options->restarts; r++, lloyd->progress.finished++) {
        Clustering run = {.sizes = best->sizes, .costs = best->costs};
        if (!choose_first_centres(lloyd, &random, fault) || !iterate(lloyd, &run, fault) ||
            !audit(lloyd, fault))
            return false;
        best->costs[r] = run.cost;
        if (r > 0 && run.cost >= best->cost)
            continue;
        *best = run;
        memcpy(best->sizes, lloyd->clusters.sizes, options->clusters * sizeof *best->sizes);
        memcpy(lloyd->best_centres, lloyd->centres,
               options->clusters * lloyd->compact.x.columns * sizeof(double));
    }
    return analysis_proceed(lloyd->monitor, lloyd->progress, fault);
}

bool kmeans_fit(const Accel *accel, const AccelMatrix *x, const double *weight,
                const KmeansOptions *options, const FitMonitor *monitor, Clustering *clustering,
                Fault *fault)
{
    *clustering = (Clustering){0};
    Lloyd lloyd = {.options = options, .monitor = monitor};
    bool fitted = lloyd_init(&lloyd, accel, x, weight, fault) &&
                  run_restarts(&lloyd, clustering, fault) &&
                  keep_centres(&lloyd, &clustering->centres, x->columns, fault);
    lloyd_clear(&lloyd);
    if (!fitted)
        clustering_clear(clustering);
    return fitted;
}
