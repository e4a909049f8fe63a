/* Correlates two columns over the rows in which neither is missing. Means and ranks then differ
 * from pair to pair, so each pair costs a few passes over the rows. */
#pragma once

#include "core/analytics/profile.h"
#include "core/gram/transpose.h"

typedef struct {
    uint32_t column[2];
    double coefficient[COEFFICIENTS];
} ColumnPair;

MUST_CHECK bool correlate_pairwise(const Transposed *transposed, const ColumnProfile *profiles,
                                   ColumnPair *pairs, size_t count, unsigned threads,
                                   const FitMonitor *monitor, Fault *fault);
