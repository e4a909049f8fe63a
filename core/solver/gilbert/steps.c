#include "core/solver/gilbert/steps.h"

#include <math.h>

/* Stands in for the squared distance between rows that coincide. */
#define LEAST_CURVATURE 1e-12

/* g = keep g + y along (first - second) */
static void blend_rows(Hulls *hulls, double keep, double along, const double *first,
                       const double *second)
{
    double *g = hulls->g;
    for (const Hull *side = hulls->sides; side < hulls->sides + 2; side++) {
        double signed_along = side->y * along;
#pragma omp simd
        for (size_t p = side->begin; p < side->end; p++)
            g[p] = keep * g[p] + signed_along * (first[p] - second[p]);
    }
}

static double curvature(const Hulls *hulls, size_t i, size_t j, const double *row_i)
{
    double h = hulls->self[i] + hulls->self[j] - 2 * row_i[j];
    return h > LEAST_CURVATURE ? h : LEAST_CURVATURE;
}

/* The row that would shorten w most by giving weight to the side's lowest: the greatest v^2 / h. */
static size_t choose_giver(const Hulls *hulls, const Hull *side, const double *lowest_row)
{
    size_t best = side->lowest;
    double best_gain = 0;
    for (size_t p = side->begin; p < side->end; p++) {
        double v = hulls->a[p] > 0 ? hulls->g[p] - side->low : 0;
        double h = curvature(hulls, side->lowest, p, lowest_row);
        if (v * fabs(v) > best_gain * h) {
            best_gain = v * v / h;
            best = p;
        }
    }
    return best;
}

bool step_pairwise(Hulls *hulls, KernelRows *rows, Fault *fault)
{
    const Hull *side = hulls->sides;
    if (side[1].high - side[1].low > side[0].high - side[0].low)
        side++;
    size_t i = side->lowest;
    const double *row_i = kernel_row(rows, i, fault);
    if (!row_i)
        return false;
    size_t j = choose_giver(hulls, side, row_i);
    const double *row_j = kernel_row(rows, j, fault);
    if (!row_j)
        return false;

    double room = hulls->cap[i] - hulls->a[i];
    double t = (hulls->g[j] - hulls->g[i]) / curvature(hulls, i, j, row_i);
    t = fmin(t, fmin(hulls->a[j], room));
    hulls->a[i] = t == room ? hulls->cap[i] : hulls->a[i] + t;
    hulls->a[j] -= t;
    blend_rows(hulls, 1, side->y * t, row_i, row_j);
    hulls->g[i] += t * hulls->ridge[i];
    hulls->g[j] -= t * hulls->ridge[j];
    return true;
}

bool step_plain(Hulls *hulls, KernelRows *rows, Fault *fault)
{
    size_t p = hulls->sides[0].lowest, q = hulls->sides[1].lowest;
    const double *row_p = kernel_row(rows, p, fault);
    const double *row_q = row_p ? kernel_row(rows, q, fault) : NULL;
    if (!row_q)
        return false;

    double wg = hulls->g[p] + hulls->g[q], top = hulls->ww - wg;
    double bottom = top - wg + curvature(hulls, p, q, row_p);
    double lambda = top < bottom ? top / bottom : 1;
    for (size_t k = 0; k < hulls->count; k++)
        hulls->a[k] *= 1 - lambda;
    hulls->a[p] += lambda;
    hulls->a[q] += lambda;
    blend_rows(hulls, 1 - lambda, lambda, row_p, row_q);
    hulls->g[p] += lambda * hulls->ridge[p];
    hulls->g[q] += lambda * hulls->ridge[q];
    return true;
}
