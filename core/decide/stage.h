/* One stage of a Sieve: decision values from rounded vectors, each with a bound on its error. */
#pragma once

#include "core/decide/rounded.h"

/* Whether this processor has quick products of small integers. */
bool stages_exist(void);

/* What the stages of one Sieve share. */
typedef struct {
    const DecisionFunctions *functions;
    Frame frame;
    double *steepness; /* by pair: a bound on |w|, and so on the slope of its function anywhere */
} StageBasis;

typedef struct Stage Stage;

/* NULL if there is no memory, or if a vector or a coefficient is too large to round. */
Stage *stage_new(const StageBasis *basis, RoundedType type);
void stage_free(Stage *stage);
size_t stage_memory(const DecisionFunctions *functions, RoundedType type);

/* One thread's memory. */
typedef struct {
    RoundedPanel panel;
    double (*sums)[ROUNDED_ROWS];    /* by output */
    double (*squares)[ROUNDED_ROWS]; /* by class: the last of its sums */
} StageScratch;

MUST_CHECK bool stage_scratch_init(StageScratch *scratch, const Stage *stage);
void stage_scratch_clear(StageScratch *scratch);

/* Fills in values[rows[r] * pairs + pair] for up to ROUNDED_ROWS rows. */
void stage_decide(const Stage *stage, StageScratch *scratch, const AccelMatrix *z,
                  const uint32_t *rows, size_t count, double *values);
/* By pair, how far the values of the last call's row r may be from the true ones. */
void stage_doubts(const Stage *stage, const StageScratch *scratch, size_t r, double *doubts);
