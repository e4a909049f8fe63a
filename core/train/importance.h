/* Permutation importance: how far the held-out score falls when one column is shuffled. */
#pragma once

#include "core/evaluate/scorecard.h"
#include "core/train/folds.h"

#define IMPORTANCE_MAX_COLUMNS 1024

typedef struct {
    double weight; /* of the rows on which it was measured, once for each shuffle */
    double mean;
    double squares; /* the weighted sum of squared distances from the mean */
} Drop;

/* Starts as {0}. */
typedef struct {
    Drop *drops; /* by feature of the training set; NULL until something is measured */
} Importance;

void importance_clear(Importance *importance);

/* These two add the job's model, and rows that it has not seen. The workspace must still be loaded
 * as it was for the SVM. */
MUST_CHECK bool importance_add(Importance *importance, JobRun *run, const FittedSvm *svm,
                               const RowSet *held, Fault *fault);
/* `test` is matched to the model, and `scored` has its rows' classes. */
MUST_CHECK bool importance_add_test(Importance *importance, JobRun *run, const FittedSvm *svm,
                                    const Dataset *test, const ScoredRow *scored, size_t count,
                                    Fault *fault);
/* It adds each fold of a cross-validation. */
RowVisitor importance_of_folds(Importance *importance);

/* [{name, drop, spread}], largest first; or NULL if nothing was measured. */
json_t *importance_json(const Importance *importance, const Dataset *train);

/* How many rows it predicts, for a dataset with so many held-out rows. */
double importance_predictions(const Dataset *train, size_t held_out);
