/* The paper's method: with B = Q R, ascent on the multipliers of the dual's alpha >= 0. */
#pragma once

#include "core/solver/qr/primal.h"

typedef struct {
    Primal *primal;
    Dense q;        /* the pair's rows, band after band, and rows of zeros if they are few */
    double *e;      /* for each of those: the root of its weight */
    double *beta;   /* and its multiplier */
    double *r;      /* m by m */
    double *f;      /* the Cholesky factor of R R' + I / 2c */
    double *shares; /* each band's part of Q'(e + beta) */
    AccelAscent *on_device; /* a copy of q and e, with multipliers of its own; or NULL */
} Ascent;

/* Factors the B of the pair that the Primal has just started on. */
MUST_CHECK bool ascent_init(Ascent *ascent, Primal *primal, Fault *fault);
/* Minimises P. An iteration sends m numbers. */
MUST_CHECK bool ascent_solve(Ascent *ascent, Fault *fault);
void ascent_clear(Ascent *ascent);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Ascent, ascent_clear)
