/* One pair of classes, and the objective P that both methods minimise. B is the pair's rows of the
 * factor, ones included, times their signs. A row's slack is 1 - B_i w. */
#pragma once

#include "core/solver/qr/factor.h"

/* Rows of one class, which one thread takes at a time. */
typedef struct {
    size_t first; /* position */
    size_t count;
    double sign;
} Band;

typedef struct {
    Trainer *trainer;
    Dense a;  /* the factor's */
    size_t m; /* its columns, and the length of w */
    Band *bands;
    size_t band_count;

    double c; /* the job's, but for the early stages of Newton's method */
    double *w;
    double *slack; /* by position, as is `change` */
    double *change;
    double *gradient;
    double *hessian; /* its upper triangle */
    double objective;
    double gap; /* a bound on the objective's excess over its minimum, as a share of it */
    uint64_t iterations;

    double *sums;    /* what the processes add up */
    double *scratch; /* for each thread */
} Primal;

/* One Primal serves all pairs in turn. */
MUST_CHECK bool primal_init(Primal *primal, Trainer *trainer, const Factor *factor, Fault *fault);
void primal_clear(Primal *primal);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Primal, primal_clear)

/* Starts on a pair, at w = 0. */
void primal_select(Primal *primal, size_t positive, size_t negative);

/* change = B v */
void primal_multiply(Primal *primal, const double *v);
/* After primal_multiply(v): P at w + step v, and the move there. */
double primal_try(const Primal *primal, const double *v, double step);
void primal_move(Primal *primal, const double *v, double step);

/* The objective, gradient and gap at w, and the Hessian if it is wanted. */
MUST_CHECK bool primal_measure(Primal *primal, bool with_hessian, Fault *fault);

/* Counts an iteration and reports it. Fails after the `most`, or if the job is cancelled. */
MUST_CHECK bool primal_count(Primal *primal, uint64_t most, Fault *fault);
/* Says that rounding has defeated the method, and returns false. */
bool primal_lost(Fault *fault);

/* Minimises P by Newton's method. An iteration sends one triangle of the Hessian. */
MUST_CHECK bool newton_solve(Primal *primal, Fault *fault);
