/* A dataset that holds a precomputed kernel. */
#pragma once

#include "core/data/dataset.h"

/* A precomputed kernel may come as a bare square matrix, as scikit-learn takes it. */
static inline bool lacks_serials(const Dataset *dataset)
{
    return dataset->positional && dataset->base == 1;
}

MUST_CHECK bool kernel_matrix_check(const Dataset *train, json_t *warnings, Fault *fault);
