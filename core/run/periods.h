/* Holds out a period of time, and trains on the rows before it. Rows of one time are never parted,
 * and no group is on both sides. */
#pragma once

#include "core/run/split.h"

/* How many different times the split's rows have. */
MUST_CHECK bool count_times(const Split *split, size_t *count, Fault *fault);

/* These two return the side of each position, for g_free(). */

/* Of the split's rows, which must have more times than `count`. If all times differ, the periods
 * are those of scikit-learn's TimeSeriesSplit. */
uint32_t *mark_period(const Split *split, size_t index, size_t count, Fault *fault);
uint32_t *mark_latest(const Split *split, const RowSet *set, double share, Fault *fault);
