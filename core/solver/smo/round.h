/* Rounds of working-set SMO on the host, for a device that only computes kernel values: choose a
 * set, fetch its own block of K, solve it, and apply what changed to f. */
#pragma once

#include "core/solver/smo/active.h"

typedef struct HostRounds HostRounds;

MUST_CHECK HostRounds *host_rounds_new(ActiveRows *active, AccelData *data,
                                       AccelPrecision precision, Fault *fault);
void host_rounds_free(HostRounds *rounds);

/* Call it whenever the active rows have changed. */
void host_rounds_follow(HostRounds *rounds);
/* As AccelSmo's `round`. Kernel values are counted by the meter instead. */
MUST_CHECK bool host_round(HostRounds *rounds, double tolerance, AccelRound *round, Fault *fault);
