/* Finds a model's support vectors among rows. For a model without fingerprints, they are all that
 * is known of its training set. */
#pragma once

#include "core/data/dataset.h"
#include "core/model/model.h"

/* Values need agree only to about five digits, since LIBSVM's files keep eight. */
MUST_CHECK bool count_vector_rows(const Model *model, const Dataset *rows, size_t *count,
                                  Fault *fault);
