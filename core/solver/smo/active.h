/* Shrinking. Rows that rest at a bound, far from violating, are set aside, and their f goes stale.
 * Each batch remembers the coefficients of that moment, so that catching up costs one kernel value
 * for each of its rows and each coefficient that has changed since. */
#pragma once

#include "core/solver/meter.h"
#include "core/solver/smo/dual.h"

enum {
    MOST_BATCHES = 64
};

typedef struct {
    size_t begin, end; /* in `order`; the rows before `begin` stayed active */
    uint32_t *position;
    double *coef; /* of those that stayed */
} SetAside;

typedef struct {
    const Dual *dual;
    Meter *meter;
    AccelProblem *problem;
    uint32_t *order; /* positions: the active ones, then the batches, latest first */
    size_t count;    /* of the active ones */
    double *f;       /* of the active rows, as last read */
    SetAside batches[MOST_BATCHES];
    size_t batch_count;
} ActiveRows;

/* Opens the dual's problem with every row active and f = K beta. Clear it even after a failure. */
MUST_CHECK bool active_init(ActiveRows *active, const Dual *dual, AccelData *data, Meter *meter,
                            Fault *fault);
void active_clear(ActiveRows *active);

MUST_CHECK bool active_read(ActiveRows *active, Fault *fault);
/* Sets rows aside, judging by f as last read, if there are enough to be worth it. */
MUST_CHECK bool active_shrink(ActiveRows *active, Fault *fault);
/* Makes every row active, in the order of their positions. */
MUST_CHECK bool active_restore(ActiveRows *active, Fault *fault);
