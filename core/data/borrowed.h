/* A dataset over arrays that stay the caller's. */
#pragma once

#include "core/data/dataset.h"

/* Of `arrays` it reads x, y, weight, base, positional and dense. It checks the values, labels and
 * weights as an upload's are checked, and copies none: they must outlive the dataset.
 *
 * Unless it `measures_columns`, which can take longer than a fit, its statistics describe only the
 * labels and weights. */
Dataset *dataset_borrow(const Dataset *arrays, size_t max_classes, bool measures_columns,
                        Fault *fault);

/* Refuses a value that is not finite. */
MUST_CHECK bool matrix_check_finite(const AccelMatrix *x, Fault *fault);
