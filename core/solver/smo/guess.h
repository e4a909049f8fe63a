/* Warm starts: from any guess at the coefficients to a feasible point of the dual, and
 * from any sums that come with the guess to f. */
#pragma once

#include "core/solver/smo/active.h"

/* The dual's variables must be feasible already, which tells what their sums must be. */
void dual_start_from_guess(Dual *dual, const FitTask *task);

/* In place of active_begin(), for a guess that has sums. */
MUST_CHECK bool active_begin_from_guess(ActiveRows *active, const FitTask *task, Fault *fault);
