/* The rows that a fit learns from, and their folds. A row or a class of weight 0 is in no sample,
 * as if the dataset did not have it. */
#pragma once

#include "core/run/classes.h"

/* A row's index in `rows` is its position. */
typedef struct {
    size_t count;
    uint32_t *rows; /* grouped by class, and ascending in each */
    size_t classes; /* of which any may be empty */
    uint64_t *class_start;
    const size_t *dealing_order; /* that of the Classes, which outlive the sample */
} Sample;

MUST_CHECK bool sample_all(Sample *sample, const Classes *classes, const JobSpec *spec,
                           const Dataset *train, Fault *fault);
/* How many rows of each class a holdout of this share takes, for g_free(). No class is left empty.
 */
uint64_t *holdout_sizes(const Classes *classes, double share);
/* Moves the job's holdout, if it has one, out of a sample of all rows. */
MUST_CHECK bool sample_hold_out(Sample *sample, Sample *holdout, const Classes *classes,
                                const JobSpec *spec, Fault *fault);
void sample_clear(Sample *sample);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Sample, sample_clear)

static inline size_t sample_class_size(const Sample *sample, size_t class)
{
    return sample->class_start[class + 1] - sample->class_start[class];
}

/* The sum of one class's row weights. */
double sample_class_mass(const Sample *sample, const Dataset *train, size_t class);

/* The fold of each position, for g_free(). Folds differ by a row at most, in all and by class. */
uint32_t *sample_deal(const Sample *sample, size_t folds, uint64_t seed, Fault *fault);
/* How many of the first `dealt` rows go to one fold. Classes are dealt one after another. */
static inline size_t dealt_to_fold(size_t dealt, size_t folds, size_t fold)
{
    return dealt / folds + (fold < dealt % folds);
}
/* Parts the rows that `fold` assigns to the fold `index` from the rest. */
MUST_CHECK bool sample_split(const Sample *sample, const uint32_t *fold, size_t index, Sample *held,
                             Sample *rest, Fault *fault);

ScalerInput sample_scaler_input(const Sample *sample, const JobSpec *spec, const Dataset *train);

/* Each of two classes must supply half of nu times their joint weight. */
static inline double largest_nu(double weight, double other_weight)
{
    return 2 * MIN(weight, other_weight) / (weight + other_weight);
}
