/* Deals whole groups to folds. */
#pragma once

#include "core/run/split.h"

/* The fold of each position of the split's rows, for g_free(). The folds are as even as the groups
 * allow, in all and by class, and none is empty if there are enough groups. */
uint32_t *assign_groups(const Split *split, size_t folds, Fault *fault);
