/* Lloyd's algorithm. The device finds nearest centres, and the host keeps the clusters' sums. */
#pragma once

#include "core/analytics/common.h"

typedef enum {
    KMEANS_PLUS_PLUS, /* each next centre by squared distance (Arthur and Vassilvitskii, 2007) */
    KMEANS_FORGY,     /* distinct rows at random */
} KmeansInit;

typedef struct {
    size_t clusters; /* 1 or more */
    KmeansInit init;
    size_t restarts;       /* 1 or more; the least cost wins */
    size_t max_iterations; /* 0: no limit */
    double tolerance;      /* it stops when the cost falls by no more than this share */
    uint64_t seed;
} KmeansOptions;

typedef struct {
    AccelMatrix centres; /* a row for each cluster, in the columns of x */
    uint64_t *sizes;     /* the rows nearest to each centre: never 0 */
    double cost;         /* the weighted sum of their squared distances */
    size_t iterations;
    bool converged; /* false only at max_iterations */
    double *costs;  /* of each restart */
} Clustering;

void clustering_clear(Clustering *clustering);

/* `weight` may be NULL for ones, and a row of weight 0 plays no part. The monitor, which may be
 * NULL, is told how many restarts are finished. Fewer distinct rows than clusters are
 * "too_few_points". After a failure nothing needs clearing. */
MUST_CHECK bool kmeans_fit(const Accel *accel, const AccelMatrix *x, const double *weight,
                           const KmeansOptions *options, const FitMonitor *monitor,
                           Clustering *clustering, Fault *fault);
