/* Pearson's and Spearman's coefficients, for columns that have been described and ranked. */
#pragma once

#include "core/analytics/profile.h"
#include "core/gram/transpose.h"

typedef struct {
    const Accel *accel;
    const Transposed *transposed;
    const FitMonitor *monitor;
    Profile *profile;
} Correlator;

/* Sets with_label in each column of numbers. */
MUST_CHECK bool correlate_with_label(const Correlator *correlator, Fault *fault);
/* Chooses the columns to compare, and fills in their matrices. */
MUST_CHECK bool correlate_pairs(const Correlator *correlator, Fault *fault);
