/* After Keerthi and DeCoste, "A Modified Finite Newton Method for Fast Solution of Large Scale
 * Linear SVMs" (2005), with the Hessian in full and a backtracking line search. */
#include "core/solver/qr/primal.h"

#include <math.h>

#include "core/solver/qr/blas.h"

enum {
    MOST_ITERATIONS = 2000,
    MOST_HALVINGS = 50,
};

static const double SUFFICIENT_DECREASE = 1e-4;
/* Close to the minimum, a good step may gain less than the objective's own rounding. */
static const double ROUNDING = 1e-13;

/* At a large c, steps from afar are cut short by every row that they bring into the loss. So c
 * gets there in stages, tenfold at a time. */
static const double LARGE_C = 100, STAGE_TOLERANCE = 1;

/* The master alone solves, so that every process keeps the same w to the bit. */
static bool find_direction(Primal *primal, double *direction, Fault *fault)
{
    Group *group = primal->trainer->group;
    if (group_leads(group)) {
        if (!cholesky(primal->hessian, primal->m))
            return primal_lost(fault);
        for (size_t j = 0; j < primal->m; j++)
            direction[j] = -primal->gradient[j];
        cholesky_solve(primal->hessian, primal->m, direction);
    }
    group_broadcast(group, direction, primal->m);
    return true;
}

static bool search_line(Primal *primal, const double *direction, Fault *fault)
{
    double slope = dense_dot(primal->gradient, direction, primal->m);
    primal_multiply(primal, direction);
    for (int halvings = 0; halvings < MOST_HALVINGS; halvings++) {
        double step = ldexp(1, -halvings);
        double enough = primal->objective * (1 + ROUNDING) + SUFFICIENT_DECREASE * step * slope;
        if (primal_try(primal, direction, step) <= enough) {
            primal_move(primal, direction, step);
            return true;
        }
    }
    return primal_lost(fault);
}

static bool descend(Primal *primal, double tolerance, Fault *fault)
{
    g_autofree double *direction = g_new0(double, primal->m);
    while (primal_measure(primal, true, fault)) {
        if (primal->gap <= tolerance)
            return true;
        if (!primal_count(primal, MOST_ITERATIONS, fault) ||
            !find_direction(primal, direction, fault) || !search_line(primal, direction, fault))
            break;
    }
    return false;
}

bool newton_solve(Primal *primal, Fault *fault)
{
    const QrSettings *settings = primal->trainer->settings;
    for (int stage = (int)ceil(log10(settings->c / LARGE_C)); stage > 0; stage--) {
        primal->c = settings->c / pow(10, stage);
        if (!descend(primal, STAGE_TOLERANCE, fault))
            return false;
    }
    primal->c = settings->c;
    return descend(primal, settings->tolerance, fault);
}
