/* Chooses what a search tries next. */
#pragma once

#include "core/search/part.h"

/* The Parts of the next round, once every earlier part has ended. There are none when the search is
 * over. The search must have been ranked. */
GPtrArray *search_next_round(const Search *search);

/* Runs every round here. */
MUST_CHECK bool search_run(Search *search, JobRun *run, Fault *fault);
