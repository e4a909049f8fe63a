/* Which rows each cluster has, and their sum. Few rows move in an iteration, so only those are
 * added and taken away. */
#pragma once

#include "core/analytics/common.h"

#define NO_CLUSTER UINT32_MAX

/* Keeps what rounding drops, so that a huge value leaves no trace once it is taken away. */
typedef struct {
    double high;
    double low;
} Sum;

typedef struct {
    const AccelMatrix *x;
    const double *weight;
    size_t count;
    unsigned threads;

    uint32_t *of_row; /* NO_CLUSTER at first, and always for a row of weight 0 */
    uint64_t *sizes;
    Sum *sums;        /* for each cluster, one for each column and then its weight */
    uint32_t *moving; /* working space */
} Clusters;

/* Allocates the arrays, once the first four members are set. Clear it even after a failure. */
MUST_CHECK bool clusters_init(Clusters *clusters, Fault *fault);
void clusters_clear(Clusters *clusters);
void clusters_empty(Clusters *clusters);

/* Puts each row in the cluster `wanted` for it, and returns how many moved. */
size_t clusters_move(Clusters *clusters, const uint32_t *wanted);
/* Gives each empty cluster the row that is farthest from its own centre. Says if there was one. */
bool clusters_refill(Clusters *clusters, const double *distance);
void clusters_means(const Clusters *clusters, double *centres);
