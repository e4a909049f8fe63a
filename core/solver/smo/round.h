/* Rounds of working-set SMO on the host, for a device that only computes kernel values: choose a
 * set, fetch its own block of K, solve it, and apply what changed to f. */
#pragma once

#include "core/solver/smo/active.h"
#include "core/solver/snapshot.h"

typedef struct HostRounds HostRounds;

MUST_CHECK HostRounds *host_rounds_new(ActiveRows *active, AccelData *data, AccelKernelType kernel,
                                       AccelPrecision precision, Fault *fault);
void host_rounds_free(HostRounds *rounds);

/* Call the first before any round and when rows have been set aside, and the second when rows have
 * come back or their offsets have been corrected. */
void host_rounds_follow(HostRounds *rounds);
void host_rounds_restart(HostRounds *rounds);
/* Whether the last round saw enough rows at rest to try setting them aside. */
bool host_rounds_may_shrink(const HostRounds *rounds);
/* As AccelSmo's `round`, in at most `most_steps`. Kernel values are counted by the meter. */
MUST_CHECK bool host_round(HostRounds *rounds, double tolerance, uint64_t most_steps,
                           AccelRound *round, Fault *fault);

/* What the rounds have learnt, which is mostly the last working set. */
void host_rounds_save(const HostRounds *rounds, Snapshot *snapshot);
/* For new rounds. They do without it if it is not whole. */
void host_rounds_resume(HostRounds *rounds, SnapshotReader saved);
