/* A block of rows that may become landmarks. Every process has the same one. */
#pragma once

#include "core/solver/qr/trainer.h"

enum {
    MAX_CANDIDATES = 128
};

typedef struct {
    Matrix x;
    uint32_t origin[MAX_CANDIDATES];
    double residual[MAX_CANDIDATES]; /* when it was drawn; 0 for one that was given */
} Candidates;

/* Draws a block of rows from all processes, with chances in proportion to weight times
 * residual. The draw depends on the rows' ids, and not on which process has which. */
MUST_CHECK bool candidates_draw(Candidates *candidates, const Trainer *trainer,
                                const double *residual, uint64_t seed, Fault *fault);

/* The given landmarks from `first` on, or as many of them as a block holds. */
MUST_CHECK bool candidates_take(Candidates *candidates, const AccelMatrix *given, size_t first,
                                Fault *fault);
