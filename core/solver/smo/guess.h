/* Warm starts: from any guess at the coefficients to a feasible point of the dual. */
#pragma once

#include "core/solver/smo/dual.h"

/* The dual's variables must be feasible already, which tells what their sums must be. */
void dual_start_from_guess(Dual *dual, const FitTask *task);
