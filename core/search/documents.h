/* A search as it travels between workers and the server, and as users see it.
 *
 * `parts` is an array with an item for each part so far. A part's outcome is what
 * part_outcome_json() made of it, or {"error": {code, detail}} if its task failed. For a search
 * without plans the item is the outcome, or null until the part ends. Otherwise it is {plan}, and
 * then {plan, outcome}. */
#pragma once

#include "core/search/part.h"

/* {weight, rows, trials: [{seconds, and a score or an error}]} */
json_t *part_outcome_json(const Part *part, const Search *search);
/* It is ranked. */
Search search_from_parts(const JobSpec *spec, json_t *parts);

/* An array with the plan of each part of the next round: {fold, search}, where the fold counts from
 * 1 and the grid stands in for the job's. With variants, a plan also has the index of its
 * `variant`, and its search lists that one alone. A part that needs no plan has null. */
json_t *search_plans_json(const JobSpec *spec, json_t *parts);

/* An object from each searched parameter to its value. */
json_t *search_settings_json(const Search *search, const TrialSetting *setting);

/* An array with each trial so far, and the same as CSV. They read no dataset. `fold_scores` is the
 * `cv.scores` of the job's result, once it has one. */
json_t *search_trials_json(const JobSpec *spec, json_t *parts, json_t *fold_scores);
GBytes *search_trials_csv(const JobSpec *spec, json_t *parts, json_t *fold_scores);
