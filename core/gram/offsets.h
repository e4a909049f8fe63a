/* A column far from zero, such as a timestamp, makes |x|^2 + |z|^2 - 2 x.z cancel. RBF does not
 * see shifts, so such a column can be moved to begin at zero. */
#pragma once

#include "core/base/fault.h"

/* If any column needs it, points x at shifted values, which `*owned` then holds for free(). */
MUST_CHECK bool offsets_remove(AccelMatrix *x, double **owned, Fault *fault);
