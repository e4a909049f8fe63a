/* A k-means model is laid out as a regression is. Its vectors are the centres, and their
 * coefficients are the clusters' sizes. */
#pragma once

#include "core/model/model.h"

/* Starts as {0}, and serves one model. */
typedef struct {
    size_t columns; /* that the centres use */
    uint32_t *column;
    double *values; /* dense, over those columns */
    double *norms;
    Matrix rows; /* working space */
} Centres;

void centres_clear(Centres *centres);

/* Writes the number of each row's nearest centre. The rows are scaled as the centres are. */
MUST_CHECK bool centres_assign(Centres *centres, const Model *model, const AccelMatrix *rows,
                               double *cluster, Fault *fault);

/* Fails as "kmeans_model" for one, which has no `what`. */
MUST_CHECK bool model_is_svm(const Model *model, const char *what, Fault *fault);
