/* The best of many noisy scores is partly luck. This estimates how much, from the trials' scores on
 * each fold, with no further training. docs/search.md has the method. */
#pragma once

#include "core/search/trials.h"

/* By how much the winner's score flatters it: 0 or more, in the job's metric. */
double search_optimism(const JobSpec *spec, const GPtrArray *trials, const Trial *winner);
