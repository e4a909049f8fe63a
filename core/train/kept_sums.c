#include "core/train/kept_sums.h"

#include <math.h>

#include "core/base/memory.h"
#include "core/train/vector_rows.h"

/* In multiples of a column's range. */
static const double FARTHEST_FROM_ZERO = 1000;

/* Fingerprints read values as float32, and so would miss an edit in a column that is far from zero.
 */
static bool are_edits_noticed(const Model *model)
{
    for (size_t r = 0; r < model->range_count; r++) {
        double range = model->ranges[r].greatest - model->ranges[r].least;
        if (range > 0 && fabs(model->ranges[r].least) > FARTHEST_FROM_ZERO * range)
            return false;
    }
    return true;
}

bool sums_to_keep(float **sums, const FittedSvm *svm, const JobRun *run, Fault *fault)
{
    if (svm->pairs > 1 || !fit_lends_sums(svm->fits))
        return true;
    *sums = TRY_ARRAY(float, run->rows.count, fault);
    for (size_t i = 0; *sums && i < run->rows.count; i++)
        (*sums)[i] = (float)svm->fits->sums[i];
    return *sums;
}

/* For the rows whose sums the fit has taken. */
static bool are_prepared_as_before(const Fit *fit, const JobRun *run, const SeenRows *seen)
{
    const Workspace *workspace = run->workspace;
    bool same = true;
#pragma omp parallel for num_threads(workspace->accel->host_threads) reduction(&& : same)
    for (size_t i = 0; i < run->rows.count; i++) {
        size_t row = run->rows.rows[i];
        same = same && (isnan(fit->sums[i]) ||
                        prepared_row_hash(&workspace->vectors, row) == seen->hash[row]);
    }
    return same;
}

/* Each class must begin with its earlier rows. A fingerprint is too short to be sought among all
 * rows, where it would sometimes find a stranger. */
static bool fill_fit(Fit *fit, const JobRun *run, const SeenRows *seen, const uint32_t *vector_at)
{
    const Model *model = run->spec->warm_model;
    const RowSet *set = &run->rows;
    size_t rows = 0, vectors = 0;
    for (size_t c = 0; c < set->classes; c++) {
        size_t i = set->class_start[c], end = set->class_start[c + 1];
        for (; i < end && rows < model->fingerprint_count &&
               seen->fingerprint[set->rows[i]] == model->fingerprints[rows];
             i++) {
            fit->sums[i] = model->sums[rows++];
            if (vector_at[i] != NO_VECTOR) {
                fit->coef[i] = model->functions.coef[vector_at[i]];
                fit->curvature += fit->coef[i] * fit->sums[i];
                vectors++;
            }
        }
        for (; i < end; i++)
            fit->sums[i] = NAN;
    }
    return rows == model->fingerprint_count && vectors == model->functions.vectors.rows;
}

bool take_kept_sums(Fit *fit, const JobRun *run, const SeenRows *seen, const uint32_t *vector_at,
                    Fault *fault)
{
    const Model *model = run->spec->warm_model;
    if (!model->sums || run->rows.classes > 2 || !are_edits_noticed(model) ||
        !kernel_equal(&model->functions.kernel, &run->spec->kernel))
        return true;
    fit->coef = TRY_ZEROS(double, 2 * run->rows.count, fault);
    if (!fit->coef)
        return false;
    fit->sums = fit->coef + run->rows.count;
    if (!fill_fit(fit, run, seen, vector_at) || !are_prepared_as_before(fit, run, seen))
        fit_clear(fit);
    return true;
}
