/* A random holdout that keeps its members when rows are appended. Each class's rows, or its groups,
 * are taken in their order and cut into stretches of 1 / share. One of each stretch is held out. */
#pragma once

#include "core/run/split.h"

/* The side of each position, for g_free(). No class is left empty. */
uint32_t *mark_holdout(const Split *split, const RowSet *set, double share, Fault *fault);
/* How many rows of each class that takes if no rows stay together, for g_free(). */
uint64_t *holdout_sizes(const Classes *classes, double share, uint64_t seed);
