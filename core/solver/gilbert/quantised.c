#include "core/solver/gilbert/quantised.h"

#include <math.h>

#include "accel/matrix.h"
#include "core/base/memory.h"

/* 16 K(x, x), with its fractional bits, has to fit in 63 bits. */
#define LARGEST_SELF (0x1p63 / 16 / FIXED_ONE)

static size_t cells_for(size_t features)
{
    return features ? divide_up(features, CELL_FEATURES) : 1;
}

bool gilbert_check_array(size_t rows, size_t features, Fault *fault)
{
    size_t capacity = accel_gilbert_capacity(cells_for(features));
    if (rows <= capacity)
        return true;
    if (capacity)
        fault_set(fault, ERR_TOO_LARGE_FOR_ARRAY,
                  "%zu rows of %zu features do not fit on chip: the limit of Gilbert's array is "
                  "%zu such rows",
                  rows, features, capacity);
    else
        fault_set(fault, ERR_TOO_LARGE_FOR_ARRAY,
                  "%zu features do not fit on chip: the limit of Gilbert's array is %d", features,
                  ARRAY_MAX_FEATURES);
    return fault_advise(fault, "Leave out \"bits\": the floating-point path has no such limit.");
}

/* Numbers the columns that the rows use, from 1, and returns how many there are. */
static size_t find_features(const AccelMatrix *x, const Hulls *hulls, uint32_t *feature,
                            double *largest)
{
    size_t count = 0;
    for (size_t p = 0; p < hulls->count; p++)
        for (RowEntry entry = row_entries(x, hulls->rows[p]); next_entry(&entry);) {
            if (!feature[entry.column])
                feature[entry.column] = ++count;
            *largest = fmax(*largest, fabs(entry.value));
        }
    return count;
}

/* One quantum serves all columns: one for each would change the problem, not just round it. */
static bool round_points(Quantised *problem, const AccelMatrix *x, const Hulls *hulls, Fault *fault)
{
    AUTO_FREE uint32_t *feature = NEW_ARRAY(uint32_t, x->columns);
    if (!feature)
        return fault_no_memory(fault);
    double largest = 0;
    size_t features = find_features(x, hulls, feature, &largest);
    if (!gilbert_check_array(hulls->count, features, fault))
        return false;
    size_t width = cells_for(features) * CELL_FEATURES;
    problem->array.cells = cells_for(features);
    problem->array.points = problem->points = NEW_ARRAY(int16_t, hulls->count * width);
    if (!problem->points)
        return fault_no_memory(fault);

    /* Short features take the top of the array's width. At the bottom, their products would be so
     * small that the cache's rounding swamped the late steps, which would then never end. */
    unsigned bits = hulls->task->gilbert->bits;
    int highest = (1 << (bits - 1)) - 1, lift = 1 << (GILBERT_MOST_BITS - bits);
    problem->quantum = isnormal(largest / highest) ? largest / highest : 1;
    problem->unit = problem->quantum / lift;
    for (size_t p = 0; p < hulls->count; p++)
        for (RowEntry entry = row_entries(x, hulls->rows[p]); next_entry(&entry);)
            problem->points[p * width + feature[entry.column] - 1] =
                lift * lround(entry.value / problem->quantum);
    return true;
}

static bool round_ridges(Quantised *problem, const Hulls *hulls, Fault *fault)
{
    size_t width = problem->array.cells * CELL_FEATURES;
    for (size_t p = 0; p < hulls->count; p++) {
        double ridge = round(hulls->ridge[p] / problem->unit / problem->unit), self = ridge;
        for (size_t f = p * width; f < (p + 1) * width; f++)
            self += problem->points[f] * problem->points[f];
        if (ridge < 1 || !(self < LARGEST_SELF)) {
            fault_set(fault, ERR_TOO_FEW_BITS,
                      "c %g is too %s for fixed point with features of this size", hulls->task->c,
                      ridge < 1 ? "large" : "small");
            return fault_advise(fault,
                                "Change c, use \"scale\": \"minmax\", or leave out \"bits\".");
        }
        problem->diagonal[p] = (int64_t)ridge;
        problem->largest_self = fmax(problem->largest_self, self);
    }
    return true;
}

void quantised_exact_state(const Quantised *problem, const Hulls *hulls, double *state)
{
    size_t width = problem->array.cells * CELL_FEATURES;
    double w[ARRAY_MAX_FEATURES] = {0};
    for (size_t p = 0; p < hulls->count; p++)
        for (size_t f = 0; f < width; f++)
            w[f] += hulls_y(hulls, p) * hulls->a[p] * problem->points[p * width + f];
    state[hulls->count] = 0;
    for (size_t p = 0; p < hulls->count; p++) {
        double coef = hulls_y(hulls, p) * hulls->a[p];
        state[p] = coef * problem->diagonal[p];
        for (size_t f = 0; f < width; f++)
            state[p] += w[f] * problem->points[p * width + f];
        state[hulls->count] += coef * state[p];
    }
}

/* The first a is 1 on one row of each class, so the first state is whole numbers. */
static bool start_state(Quantised *problem, const Hulls *hulls, Fault *fault)
{
    AUTO_FREE double *exact = NEW_ARRAY(double, hulls->count + 1);
    if (!exact)
        return fault_no_memory(fault);
    quantised_exact_state(problem, hulls, exact);
    for (size_t p = 0; p <= hulls->count; p++)
        problem->state[p] = llround(exact[p] * FIXED_ONE);
    return true;
}

bool quantised_init(Quantised *problem, const AccelMatrix *x, const Hulls *hulls, Fault *fault)
{
    *problem = (Quantised){.diagonal = calloc(hulls->count, sizeof *problem->diagonal),
                           .state = calloc(hulls->count + 1, sizeof *problem->state)};
    problem->array = (AccelHulls){.rows = hulls->count,
                                  .positives = hulls->sides[0].end,
                                  .diagonal = problem->diagonal,
                                  .tolerance = fmin(hulls->task->tolerance, 1) * FIXED_ONE,
                                  .state = problem->state};
    if (!problem->diagonal || !problem->state)
        return fault_no_memory(fault);
    return round_points(problem, x, hulls, fault) && round_ridges(problem, hulls, fault) &&
           start_state(problem, hulls, fault);
}

void quantised_clear(Quantised *problem)
{
    free(problem->points);
    free(problem->diagonal);
    free(problem->state);
}
