/* What a fit leaves for a checkpoint, and finds there after an interruption: its result once it has
 * finished, and before that whatever state its solver can go on from. Each function takes a NULL
 * keeper for a fit of which nothing is kept. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>

#include "core/solver/fit.h"
#include "core/solver/snapshot.h"

/* What a job's keepers share. */
typedef struct {
    atomic_uint request; /* counts the checkpoints that have been asked for */

    pthread_mutex_t lock; /* guards what follows, and each keeper's snapshot */
    size_t running;       /* fits that can give their state */
    size_t awaited;       /* those of them that have yet to answer the request */
    bool changed;         /* since the last checkpoint */
} Keeping;

struct FitKeeper {
    Keeping *keeping;
    Snapshot snapshot;
    bool finished;  /* the snapshot holds a result, and not a state */
    uint64_t basis; /* see keeper_set_basis() */
    bool running;
    unsigned answered; /* the last request */
};

/* Asks each running fit for its state. */
void keeping_ask(Keeping *keeping);

/* The fitter's fit, unless the task's keeper has one already. */
MUST_CHECK bool fit_or_recall(Fitter *fitter, Gram *gram, const FitTask *task,
                              const FitMonitor *monitor, Fit *fit, Fault *fault);
/* Its two halves, for a fit of so many coefficients. A recalled fit has no `sums`. */
bool keeper_recall_fit(const FitKeeper *keeper, size_t count, Fit *fit);
void keeper_keep_fit(FitKeeper *keeper, size_t count, const Fit *fit);
/* For coefficients that are not the rows' own: a hash of what they multiply, which another attempt
 * may have chosen otherwise. A fit on another basis is forgotten. */
void keeper_set_basis(FitKeeper *keeper, uint64_t basis);

/* The fit without its arrays. */
static inline Fit fit_figures(const Fit *fit)
{
    Fit figures = *fit;
    figures.coef = figures.sums = NULL;
    return figures;
}

/* For a solver that can go on from the middle of a fit. */

/* Returns the state that an earlier attempt left, which may be empty. It is valid until the next
 * call that keeps anything. */
SnapshotReader keeper_begin(FitKeeper *keeper);
/* Cheap. Answer it with keeper_keep_state() as soon as the state is whole. */
bool keeper_wants_state(const FitKeeper *keeper);
/* Takes the snapshot. An empty one says that the last still holds. */
void keeper_keep_state(FitKeeper *keeper, Snapshot *state);
void keeper_end(FitKeeper *keeper);
