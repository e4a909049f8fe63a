/* What the solvers that work on the whole kernel matrix have in common. */
#pragma once

#include "core/train/solver.h"

SolverCost exact_cost(const JobSpec *spec, const Dataset *train, size_t classes);
