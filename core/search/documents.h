/* A search as it travels between workers and the server, and as users see it.
 *
 * `parts` is an array with an item for each part: what search_part_json() made of it; or {"error":
 * {code, detail}} if its task failed; or null if it has not ended. */
#pragma once

#include "core/search/search.h"

/* {weight, trials: [{seconds, and a score or an error}]} */
json_t *search_part_json(const Search *search, size_t part);
Search search_from_parts(const JobSpec *spec, json_t *parts);

/* An object from each searched parameter to its value. */
json_t *search_settings_json(const Grid *grid, size_t point);

/* An array with each point's trial so far, and the same as CSV. They read no dataset. */
json_t *search_trials_json(const JobSpec *spec, json_t *parts);
GBytes *search_trials_csv(const JobSpec *spec, json_t *parts);
