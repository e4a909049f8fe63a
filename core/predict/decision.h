/* Decides rows a block at a time, so that memory does not grow with their number. */
#pragma once

#include "core/model/model.h"

#define DECISION_BLOCK_ENTRIES (1 << 21) /* in a block of average rows, at most */

/* Starts as {0}. */
typedef struct {
    size_t classes;
    size_t pairs; /* or, with `against_rest`, a function for each class */
    bool against_rest;
    size_t capacity; /* rows */
    double *values;  /* [row * pairs + pair] */
    uint32_t *votes;
} DecisionBlock;

/* A block's capacity, for `rows` rows in all, of which the caller will copy about `width` entries
 * each. */
size_t decision_block_rows(const DecisionFunctions *functions, size_t rows, size_t width);
MUST_CHECK bool decision_block_init(DecisionBlock *block, const DecisionFunctions *functions,
                                    size_t rows, size_t width, Fault *fault);
void decision_block_clear(DecisionBlock *block);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(DecisionBlock, decision_block_clear)

/* Fills in the values of up to `capacity` rows, and refuses any that is not finite. */
MUST_CHECK bool decision_block_run(DecisionBlock *block, const Decider *decider, Accel *accel,
                                   const AccelMatrix *rows, DecisionNeed need, Fault *fault);

/* The class that wins most of its pairs, or has the largest value against the rest. In a tie it is
 * the earliest, as in LIBSVM. */
size_t decision_block_winner(const DecisionBlock *block, size_t row);
/* How strongly the row favours each class, as scikit-learn's decision_function() gives it. */
void decision_block_class_scores(const DecisionBlock *block, size_t row, double *scores);
