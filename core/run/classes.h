/* The classes that a job tells apart, and their order. A class whose rows weigh nothing is absent.
 */
#pragma once

#include "core/data/statistics.h"
#include "core/job/spec.h"
#include "core/model/labels.h"

/* In the order of the model's decision functions: sorted, except that the positive one of two is
 * first. A job that does not classify has two, with every row but its anomalies in the first. */
typedef struct {
    size_t count;
    size_t total_rows;
    uint64_t *rows;
    double *mass;   /* the sum of those rows' weights */
    double *weight; /* as class_weight gives it, else 1 */
    double *value;
    const char **name;
    size_t *fold_order; /* by first row, so that folds do not depend on the labels' spelling */
    Labels labels;      /* the model's */
} Classes;

MUST_CHECK bool classes_find(Classes *classes, const JobSpec *spec, const Dataset *train,
                             Fault *fault);
/* The same for a classifier, from tallies. `names` is by label, or NULL if labels are numbers. */
MUST_CHECK bool classes_arrange(Classes *classes, const JobSpec *spec, const ClassTally *tallies,
                                size_t count, const char *const *names, Fault *fault);
/* The class that a job means by a label, in any case, or labels->count. */
size_t find_given_label(const Labels *labels, const GivenLabel *label);
void classes_clear(Classes *classes);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Classes, classes_clear)
