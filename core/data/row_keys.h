/* Recognises a row by its features, in any dataset. */
#pragma once

#include "core/data/dataset.h"

/* A hash for each row, for g_free(). It does not depend on the label, on whether the rows are
 * dense, or in a table on the order of the columns and on what other categories there are. */
uint64_t *dataset_row_keys(const Dataset *dataset, Fault *fault);
