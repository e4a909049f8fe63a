/* What the solvers that work on the whole kernel matrix have in common. */
#pragma once

#include "core/train/solver.h"

SolverCost exact_cost(const JobSpec *spec, const Dataset *train, size_t classes,
                      double kernel_cost);
/* Warns of a classifier that would take hours. It never fails. */
bool exact_resolve(JobSpec *spec, const Dataset *train, const Classes *classes, json_t *warnings,
                   Fault *fault);
