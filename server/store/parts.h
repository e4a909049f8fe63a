/* The parts of a search: the tasks that come before its last one, and what came of them. Each
 * function is a step within a transaction. */
#pragma once

#include "server/store/store.h"

/* An array, as core/search/documents.h describes it. */
json_t *read_parts(Db *db, const char *job);
/* NULL if the part has none. */
json_t *read_plan(Db *db, const char *job, unsigned part);

/* Keeps those of the plans that are not null, for the parts that come after the first `earlier`. */
void keep_plans(Db *db, const char *job, size_t earlier, json_t *plans);

/* Keeps a part's outcome. If that ends a round, the job gets the tasks of its
 * next one. Returns the number of the first of those, or 0. */
unsigned finish_part(Db *db, const char *job, unsigned part, json_t *outcome);
