/* Finds the rows that belong together: those of one group, or copies of one row. A model would
 * otherwise be both trained and scored on them. */
#pragma once

#include "core/run/row_set.h"

/* For each row, the first with the same key, for g_free(). */
uint32_t *first_with_key(const uint64_t *keys, size_t rows, Fault *fault);

/* Whether the columns' values have fewer combinations than the set has rows. */
MUST_CHECK bool rows_must_repeat(const Dataset *dataset, const RowSet *set, bool *must,
                                 Fault *fault);

/* Sets `first_copy`, by row, to the first row with the same features, for g_free(). It stays NULL
 * if the set has no copies. Rows that are equal only because a dataset has few different cases are
 * not copies: new rows will repeat them too. */
MUST_CHECK bool find_copies(uint32_t **first_copy, const Dataset *dataset, const RowSet *set,
                            Fault *fault);
