/* Shared by the files that make and audit a Gram. */
#pragma once

#include "core/gram/gram_device.h"

/* A column far from zero, such as a timestamp, makes |x|^2 + |z|^2 - 2 x.z cancel. RBF does not
 * see shifts, so such a column can be moved to begin at zero. If any is, x->value points into
 * `*owned`, which is for free(). */
MUST_CHECK bool offsets_remove(AccelMatrix *x, double **owned, Fault *fault);
