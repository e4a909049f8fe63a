#include "core/solver/smo/newton_steps.h"

#include <math.h>
#include <stdbool.h>
#include <string.h>

#include "core/base/memory.h"

enum {
    MOST_FREE = 256
};

#define NONE SIZE_MAX

/* Added to the diagonal, as a share of K's: the matrix is all but singular. */
static const double RIDGE = 1e-12;

/* Each group's sum is kept by moving one of its free variables, the anchor, against the others. */
typedef struct {
    size_t count;
    size_t variable[MOST_FREE];
    size_t anchor[MOST_FREE];
    double factor[MOST_FREE][MOST_FREE + 1];
    double direction[LOCAL_MOST]; /* by variable */
    double change[LOCAL_MOST];    /* of the gradient, along it */
} FreeSet;

static double kernel_at(const LocalProblem *problem, size_t i, size_t j)
{
    return ((const double *)problem->block)[i * problem->stride + j];
}

static void add_row(const LocalProblem *problem, size_t i, double weight, double *sums)
{
    for (size_t j = 0; weight != 0 && j < problem->count; j++)
        sums[j] += weight * kernel_at(problem, i, j);
}

static bool list_free(const LocalProblem *problem, FreeSet *set)
{
    size_t anchors[] = {NONE, NONE};
    set->count = 0;
    for (size_t i = 0; i < problem->count; i++) {
        size_t *anchor = &anchors[problem->group[i]];
        if (problem->beta[i] <= problem->lower[i] || problem->beta[i] >= problem->upper[i])
            continue;
        if (*anchor == NONE) {
            *anchor = i;
        } else if (set->count < MOST_FREE) {
            set->anchor[set->count] = *anchor;
            set->variable[set->count++] = i;
        } else {
            return false;
        }
    }
    return set->count > 0;
}

static double dot(const double *x, const double *y, size_t count)
{
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t k = 0; k < count; k++)
        sum += x[k] * y[k];
    return sum;
}

/* Cholesky's lower triangle, of the curvatures between the variables' moves. */
static bool factorise(const LocalProblem *problem, FreeSet *set)
{
    for (size_t a = 0; a < set->count; a++) {
        size_t i = set->variable[a], r = set->anchor[a];
        double *row = set->factor[a];
        for (size_t b = 0; b <= a; b++) {
            size_t j = set->variable[b], s = set->anchor[b];
            double value = kernel_at(problem, i, j) - kernel_at(problem, i, s) -
                           kernel_at(problem, r, j) + kernel_at(problem, r, s) -
                           dot(row, set->factor[b], b);
            row[b] =
                b < a ? value / set->factor[b][b]
                      : sqrt(value + RIDGE * (kernel_at(problem, i, i) + kernel_at(problem, r, r)));
        }
        if (!(row[a] > 0))
            return false;
    }
    return true;
}

/* Takes a variable out of the set and the factor, by Givens rotations. Not for an anchor. */
static bool drop_variable(FreeSet *set, size_t variable)
{
    size_t gone = 0;
    while (gone < set->count && set->variable[gone] != variable)
        gone++;
    if (gone == set->count)
        return false;
    double cosine[MOST_FREE], sine[MOST_FREE];
    for (size_t a = gone; a < set->count - 1; a++) {
        double *row = memcpy(set->factor[a], set->factor[a + 1], (a + 2) * sizeof *row);
        for (size_t k = gone; k < a; k++) {
            double left = row[k], right = row[k + 1];
            row[k] = cosine[k] * left + sine[k] * right;
            row[k + 1] = cosine[k] * right - sine[k] * left;
        }
        double length = sqrt(row[a] * row[a] + row[a + 1] * row[a + 1]);
        cosine[a] = row[a] / length;
        sine[a] = row[a + 1] / length;
        row[a] = length;
        set->variable[a] = set->variable[a + 1];
        set->anchor[a] = set->anchor[a + 1];
    }
    set->count--;
    return true;
}

static void find_direction(const LocalProblem *problem, FreeSet *set)
{
    double x[MOST_FREE];
    for (size_t a = 0; a < set->count; a++) {
        double slope = problem->gradient[set->variable[a]] - problem->gradient[set->anchor[a]];
        x[a] = (-slope - dot(set->factor[a], x, a)) / set->factor[a][a];
    }
    for (size_t i = 0; i < problem->count; i++)
        set->direction[i] = set->change[i] = 0;
    for (size_t a = set->count; a-- > 0;) {
        double move = x[a] / set->factor[a][a];
        for (size_t b = 0; b < a; b++)
            x[b] -= move * set->factor[a][b];
        set->direction[set->variable[a]] = move;
        set->direction[set->anchor[a]] -= move;
    }
    for (size_t i = 0; i < problem->count; i++)
        add_row(problem, i, set->direction[i], set->change);
}

static double bound_ahead(const LocalProblem *problem, const FreeSet *set, size_t i)
{
    return set->direction[i] > 0 ? problem->upper[i] : problem->lower[i];
}

/* Goes to the lowest point along the direction. Returns the variable whose bound came first, if
 * any. */
static size_t move_along(LocalProblem *problem, const FreeSet *set)
{
    double slope = dot(set->direction, problem->gradient, problem->count);
    double curvature = dot(set->direction, set->change, problem->count);
    double step = curvature > 0 ? -slope / curvature : INFINITY;
    size_t blocked = NONE;
    for (size_t i = 0; i < problem->count; i++) {
        if (set->direction[i] == 0)
            continue;
        double room = (bound_ahead(problem, set, i) - problem->beta[i]) / set->direction[i];
        if (room < step) {
            step = room;
            blocked = i;
        }
    }
    if (!(slope < 0) || !isfinite(step * slope))
        return NONE;

    for (size_t i = 0; i < problem->count; i++) {
        double beta = problem->beta[i] + step * set->direction[i];
        problem->beta[i] = i == blocked ? bound_ahead(problem, set, i)
                                        : fmax(problem->lower[i], fmin(beta, problem->upper[i]));
        problem->gradient[i] += step * set->change[i];
    }
    return blocked;
}

void newton_steps(LocalProblem *problem)
{
    AUTO_FREE FreeSet *set = malloc(sizeof *set);
    if (!set || !list_free(problem, set))
        return;
    for (size_t i = 0; i < problem->count; i++)
        add_row(problem, i, problem->beta[i] - problem->start[i], problem->gradient);

    /* Each pass leaves one variable fewer free. */
    for (bool factored = factorise(problem, set); factored;) {
        find_direction(problem, set);
        size_t blocked = move_along(problem, set);
        if (blocked == NONE)
            return;
        factored =
            drop_variable(set, blocked) || (list_free(problem, set) && factorise(problem, set));
    }
}
