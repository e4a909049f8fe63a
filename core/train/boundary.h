/* Finds the decision value that a job's `threshold` stands for, from rows that were held out. Rows
 * above that boundary are predicted to be of the first class. */
#pragma once

#include "core/job/spec.h"
#include "core/model/probability.h"

/* Where the positive class's probability is `threshold`. The sigmoid must slope the right way. */
double boundary_at_probability(const Labels *labels, Sigmoid sigmoid, double threshold);

/* Finds the boundary for these rows, and predicts them anew. The best boundary flatters the rows
 * that chose it, so with several `folds` each is predicted by the one that the others choose. */
MUST_CHECK bool boundary_fit(const JobSpec *spec, const Labels *labels, ScoredRow *rows,
                             size_t count, size_t folds, double *boundary, Fault *fault);
