/* Momentum across rounds. Where more variables are free than a working set holds, successive sets
 * creep along the same valley. So after each sweep, in which the sets have taken in most of the
 * free variables, beta leaps further the way that it came. Because f is linear in beta, that needs
 * kernel rows only for the variables that a bound holds back. */
#pragma once

#include "core/solver/smo/working_set.h"

typedef struct {
    ActiveRows *active;
    size_t admitted; /* fresh members in this sweep */
    size_t due;      /* so many end it */
    size_t setbacks; /* leaps that the next sweep did not repay */

    /* When the last sweep ended, before its leap: */
    size_t rows;  /* how many were active; 0 if nothing is known */
    double *beta; /* by variable */
    double *f;    /* by position */
} Momentum;

/* Clear it even after a failure. */
MUST_CHECK bool momentum_init(Momentum *momentum, ActiveRows *active, Fault *fault);
void momentum_clear(Momentum *momentum);

/* Call it when rows have become active again, or their f has been corrected. */
void momentum_forget(Momentum *momentum);
/* Call it before each round, with f just read. It leaves f and the working set up to date. */
MUST_CHECK bool momentum_follow(Momentum *momentum, WorkingSet *set, Fault *fault);
