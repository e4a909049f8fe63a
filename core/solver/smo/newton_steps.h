/* At a large C the free variables' kernel rows are nearly dependent, and steps on pairs zigzag by
 * the million. Newton's method on all free variables at once does not. */
#pragma once

#include "core/solver/smo/local.h"

/* Lowers the objective of a float64 problem whose `gradient` is that at its start, not at its beta.
 * Changes both. It does nothing if the free variables are too many, or there is no memory. */
void newton_steps(LocalProblem *problem);
