/* A round of SMO, for all the members of a batch at once. */
#pragma once

#include "accel/gpu/smo.h"

bool round_run(AccelProblem *problem, double tolerance, AccelRound *round, AccelError *error);
