/* An adaptive search walks from the usual setting towards better ones, and races those that it
 * meets over more and more folds. docs/search.md has the method. Each choice follows from the
 * scores so far, and never from time or from the order in which they came. */
#pragma once

#include "core/search/trials.h"

typedef struct {
    TrialSetting setting; /* first, to be sorted by */
    size_t first;
    size_t end;
} FoldRange;

/* The FoldRanges to try next, in the order of their settings. */
GArray *adaptive_choose(const Search *search);
