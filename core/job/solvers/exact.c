/* The work of exact training, before any row is read. Each support vector needs its row of kernel
 * values once in every sweep, so the work is rows * support vectors * sweeps. Neither of the last
 * two can be known beforehand, but the parameters say much about them. */
#include "core/job/solvers/exact.h"

#include <math.h>

#include "core/job/features.h"

/* The shares of the rows that become support vectors: where classes of equal size overlap as usual,
 * and where few rows can be told from the others. */
#define USUAL_SUPPORT (1.0 / 3)
#define MOST_SUPPORT (2.0 / 3)
/* Real rows cluster, so the nearest is at about half the distance that an even spread suggests. */
#define NEAREST_SHARE 0.5
/* One finds the support vectors. Another settles their coefficients, on the half of the rows that
 * shrinking leaves. */
#define LEAST_SWEEPS 1.5
/* Beyond this, few coefficients reach their bound, and a larger c changes little. */
#define HARD_MARGIN_C 1000
/* Narrower rows often need more than 16 bits before a fit ends. */
#define LEAST_INT16_WIDTH 100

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

static double squared_class_sizes(const Dataset *train)
{
    double sum = 0;
    for (size_t c = 0; c < train->class_count; c++)
        sum += pow(train->classes[c].rows, 2);
    return sum;
}

static PairSizes pair_sizes(const Dataset *train, size_t classes)
{
    double rows = train->x.rows;
    return (PairSizes){class_pairs(classes), (classes - 1.0) * rows,
                       rows * rows + (classes - 2.0) * squared_class_sizes(train)};
}

/* The bound on a coefficient, in the units in which a margin is 1. */
static double effective_c(const JobSpec *spec, const Statistics *statistics)
{
    double c = spec->c * statistics->weight / (double)statistics->rows;
    if (svm_is_regression(spec->type) && statistics->label_deviation > 0)
        c /= statistics->label_deviation;
    return c;
}

/* The problem's condition grows with c, and a descent's sweeps with the root of that. A regression
 * has two variables for each row. */
static double sweeps(const JobSpec *spec, const Statistics *statistics)
{
    double c = CLAMP(effective_c(spec, statistics), 1, HARD_MARGIN_C);
    return LEAST_SWEEPS * sqrt(c) * (svm_is_regression(spec->type) ? 2 : 1);
}

/* How often two rows differ in class, against classes of equal size. A rare class has a short
 * boundary. */
static double class_mixture(const Dataset *train, size_t classes)
{
    return (1 - squared_class_sizes(train) / pow(train->x.rows, 2)) * classes / (classes - 1.0);
}

/* From 0 to 1. Under a narrow kernel, a row has no neighbour that could stand in for it. */
static double isolation(const JobSpec *spec, const Statistics *statistics)
{
    if (spec->kernel.type != ACCEL_RBF)
        return 0;
    double width = fmax(statistics->width, 1);
    double usual = sqrt(2 * width * variance_under(spec->scale, statistics));
    double nearest = NEAREST_SHARE * usual * pow(statistics->rows, -1 / width);
    return pow(1 - exp(-spec->kernel.gamma * nearest * nearest), 2);
}

/* A regression's tube holds few of the rows, and nu is a lower bound on the share. */
static double support_share(const JobSpec *spec, const Dataset *train, size_t classes,
                            const Statistics *statistics)
{
    if (spec->type == SVM_C_SVC)
        return fmax(USUAL_SUPPORT * class_mixture(train, classes),
                    MOST_SUPPORT * isolation(spec, statistics));
    return spec->type == SVM_EPSILON_SVR ? MOST_SUPPORT : spec->nu;
}

static bool stays_on_int16(const JobSpec *spec, const Statistics *statistics)
{
    return spec->precision == PRECISION_AUTO && !spec->max_iterations &&
           (spec->kernel.type == ACCEL_RBF || spec->kernel.type == ACCEL_LINEAR) &&
           statistics->width >= LEAST_INT16_WIDTH;
}

SolverCost exact_cost(const JobSpec *spec, const Dataset *train, size_t classes)
{
    const PairSizes sizes = pair_sizes(train, classes);
    const Statistics *statistics = dataset_statistics(train, &(Fault){0});
    double passes =
        statistics ? support_share(spec, train, classes, statistics) * sweeps(spec, statistics) : 1;
    double values = passes * sizes.squares, vectors = passes * sizes.rows;
    double rounds = vectors / ROUND_VECTORS + LEAST_ROUNDS * sizes.pairs;
    return (SolverCost){
        .work = {.kernel_values = values,
                 .int16_share = statistics && stays_on_int16(spec, statistics),
                 .calls = ROUND_CALLS * rounds,
                 .serial_steps = VECTOR_STEPS * vectors + SCAN_STEPS * values / ROUND_VECTORS},
        .host_bytes = (double)train->nonzeros * sizeof(double) / 2,
        .shortcut = spec->type == SVM_C_SVC
                        ? "\"solver\": \"qr\" trains an approximate model in time that grows only "
                          "in step with the rows"
                        : NULL,
    };
}
