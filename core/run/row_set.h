/* The rows that a fit learns from, and their folds. A row or a class of weight 0 is in no RowSet,
 * as if the dataset did not have it. */
#pragma once

#include "core/run/classes.h"

/* A row's index in `rows` is its position. */
typedef struct {
    size_t count;
    uint32_t *rows; /* grouped by class, and ascending in each */
    size_t classes; /* of which any may be empty */
    uint64_t *class_start;
    const size_t *fold_order; /* borrowed from the Classes, which must outlive the RowSet */
    /* Usually NULL. Rows that are only scored may bring their own features, by position, in place
     * of the workspace's. */
    const AccelMatrix *values;
} RowSet;

/* An empty set, with room for so many rows. */
MUST_CHECK bool row_set_allocate(RowSet *set, size_t classes, const size_t *fold_order, size_t rows,
                                 Fault *fault);
MUST_CHECK bool row_set_all(RowSet *set, const Classes *classes, const JobSpec *spec,
                            const Dataset *train, Fault *fault);
/* A copy in which the other classes are empty. */
MUST_CHECK bool row_set_first_class(const RowSet *set, RowSet *first, Fault *fault);
void row_set_clear(RowSet *set);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RowSet, row_set_clear)

static inline size_t row_set_class_size(const RowSet *set, size_t class)
{
    return set->class_start[class + 1] - set->class_start[class];
}

/* The sum of one class's row weights. */
double row_set_class_mass(const RowSet *set, const Dataset *train, size_t class);

/* The fold of each position, for g_free(). Folds differ by a row at most, in all and by class. */
uint32_t *assign_folds(const RowSet *set, size_t folds, uint64_t seed, Fault *fault);
/* How many of the first `assigned` rows go to one fold. Classes are assigned one after another. */
static inline size_t assigned_to_fold(size_t assigned, size_t folds, size_t fold)
{
    return assigned / folds + (fold < assigned % folds);
}

/* These stand in for folds where rows are divided only once. */
#define SIDE_TRAINED 0
#define SIDE_HELD 1
#define SIDE_NEITHER UINT32_MAX

/* Puts the rows whose `fold` is `index` into `held`, and the others into `rest`, unless it is
 * SIDE_NEITHER. */
MUST_CHECK bool row_set_split(const RowSet *set, const uint32_t *fold, size_t index, RowSet *held,
                              RowSet *rest, Fault *fault);

ScalerInput row_set_scaler_input(const RowSet *set, const JobSpec *spec, const Dataset *train);

/* Each of two classes must supply half of nu times their joint weight. */
static inline double largest_nu(double weight, double other_weight)
{
    return 2 * MIN(weight, other_weight) / (weight + other_weight);
}
