/* The work of exact training, before any row is read. Each support vector needs its row of kernel
 * values once in every sweep, so the work is rows * support vectors * sweeps. Neither of the last
 * two can be known beforehand, but the parameters say much about them. */
#include "core/job/solvers/exact.h"

#include <math.h>

#include "core/data/statistics.h"

/* The share of the rows that become support vectors, where nothing says otherwise. */
#define USUAL_SUPPORT 0.5
/* Beyond this, few coefficients reach their bound, and a larger c changes little. */
#define HARD_MARGIN_C 1000

/* Of SMO. A round changes about so many coefficients, with these calls to the device. */
#define ROUND_VECTORS 100
#define LEAST_ROUNDS 4
#define ROUND_CALLS 5
/* The host's steps: to solve for one changed coefficient, and to scan a row for a working set. */
#define VECTOR_STEPS 100
#define SCAN_STEPS 1

/* Over all pairs of classes, the sums of their rows and of the squares of those. */
typedef struct {
    double pairs, rows, squares;
} PairSizes;

static PairSizes pair_sizes(const Dataset *train, size_t classes)
{
    double rows = train->x.rows, own_squares = 0;
    for (size_t c = 0; classes > 2 && c < classes; c++)
        own_squares += pow(train->classes[c].rows, 2);
    return (PairSizes){class_pairs(classes), (classes - 1.0) * rows,
                       rows * rows + (classes - 2.0) * own_squares};
}

/* The bound on a coefficient, in the units in which a margin is 1. */
static double effective_c(const JobSpec *spec, const Statistics *statistics)
{
    double c = spec->c * statistics->weight / (double)statistics->rows;
    if (svm_is_regression(spec->type) && statistics->label_deviation > 0)
        c /= statistics->label_deviation;
    return c;
}

/* The problem's condition grows with c, and a descent's sweeps with the root of that. */
static double sweeps(const JobSpec *spec, const Statistics *statistics)
{
    double c = statistics ? CLAMP(effective_c(spec, statistics), 1, HARD_MARGIN_C) : 1;
    return sqrt(c);
}

static double support_share(const JobSpec *spec)
{
    if (svm_is_regression(spec->type))
        return 2 * USUAL_SUPPORT;
    return spec->type == SVM_C_SVC ? USUAL_SUPPORT : spec->nu;
}

SolverCost exact_cost(const JobSpec *spec, const Dataset *train, size_t classes)
{
    const PairSizes sizes = pair_sizes(train, classes);
    double passes = support_share(spec) * sweeps(spec, dataset_statistics(train, &(Fault){0}));
    double values = passes * sizes.squares, vectors = passes * sizes.rows;
    double rounds = vectors / ROUND_VECTORS + LEAST_ROUNDS * sizes.pairs;
    return (SolverCost){
        .work = {.kernel_values = values,
                 .calls = ROUND_CALLS * rounds,
                 .serial_steps = VECTOR_STEPS * vectors + SCAN_STEPS * values / ROUND_VECTORS},
        .host_bytes = (double)train->nonzeros * sizeof(double) * USUAL_SUPPORT,
        .shortcut = spec->type == SVM_C_SVC
                        ? "\"solver\": \"qr\" trains an approximate model in time that grows only "
                          "in step with the rows"
                        : NULL,
    };
}
