/* What the analyses share. */
#pragma once

#include "accel/analytics.h"
#include "accel/host.h"
#include "accel/loader.h"
#include "core/base/memory.h"
#include "core/gram/columns.h"
#include "core/solver/fit.h"

/* The device's table, or NULL and FAULT_UNSUITED. */
const AccelAnalytics *analytics_of(const Accel *accel, Fault *fault);

/* Tells the monitor, which may be NULL, and fails with FAULT_CANCELLED if it says to stop. */
MUST_CHECK bool analysis_proceed(const FitMonitor *monitor, FitProgress progress, Fault *fault);

/* A matrix whose columns can each be given some memory. */
typedef struct {
    AccelMatrix x;
    uint32_t *source; /* by column of x: its number in the original */
    ColumnMap map;
} Compact;

/* Drops the unused columns, if they are very many. Clear it even after a failure. */
MUST_CHECK bool compact_init(Compact *compact, const AccelMatrix *original, Fault *fault);
void compact_clear(Compact *compact);
