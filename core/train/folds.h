/* Judges rows with machines that were trained without them. */
#pragma once

#include "core/train/fitted_svm.h"
#include "core/model/decision.h"

typedef struct {
    size_t row;
    size_t class;
    const DecisionBlock *block;
    size_t in_block;
} HeldRow;

typedef struct {
    DecisionNeed need;
    void (*hear)(void *context, const HeldRow *row);
    void *context;
} Judge;

/* The session must still be loaded as it was for the machines. */
MUST_CHECK bool judge_rows(Session *session, const Machines *machines, const Sample *held,
                           const Judge *judge, Fault *fault);

typedef struct {
    Sample held;
    Sample rest;
} Fold;

/* Fold `index` of `count`, of the session's sample. It loads the session for the rest. */
MUST_CHECK bool fold_open(Fold *fold, Session *session, size_t index, size_t count, Fault *fault);
void fold_clear(Fold *fold);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Fold, fold_clear)

/* Opens a fold, trains on the rest, and judges its rows. */
MUST_CHECK bool fold_run(Session *session, size_t index, size_t count, const Judge *judge,
                         Fault *fault);
