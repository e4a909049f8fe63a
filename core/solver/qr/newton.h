#pragma once

#include "core/solver/qr/primal.h"

/* Minimises P by Newton's method. An iteration sends one triangle of the Hessian. */
MUST_CHECK bool newton_solve(Primal *primal, Fault *fault);
