/* The whole state of one fit, and its passage through a checkpoint. The sums f are saved too, since
 * computing them again would cost as much as many fits take in all. */
#pragma once

#include "core/solver/keeper.h"
#include "core/solver/smo/correction.h"
#include "core/solver/smo/round.h"

typedef struct {
    Gram *gram;
    const FitTask *task;
    Fit *fit;
    Meter meter;
    Dual dual;
    double tolerance; /* the task's, or for nu-SVC tighter */

    SnapshotReader saved; /* the rest of an earlier attempt's state, from its sums on; or empty */
    bool sums_are_lent;   /* in this attempt: by the task's guess, or to a part in its f */
    uint64_t saved_work;  /* the meter's kernel values when the state was last saved */
    bool mostly_vectors;  /* so that nearly every kernel value will be needed */

    /* In the present precision: */
    uint64_t step_limit;
    bool shrinking;
    ActiveRows active;
    HostRounds *host;      /* NULL if the device runs the rounds */
    Correction correction; /* in ACCEL_INT16, or once the audit has found float32 too coarse */
} Smo;

/* Gives the state to the task's keeper. The host must have beta, and f as just read. */
void smo_save(Smo *smo);

/* Takes over what an earlier attempt reached, if it left anything that suits the dual. Sets
 * `saved` if this device can go on in their precision. */
void smo_resume(Smo *smo, SnapshotReader saved);
/* Takes those, with the rows that were set aside, once the problem is open. They become offsets, so
 * the device's f stays zero. Returns false if they are of no use, and the problem is then spoilt.
 */
MUST_CHECK bool smo_resume_sums(Smo *smo);
