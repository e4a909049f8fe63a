#pragma once

#include "core/solver/gilbert/hulls.h"

/* Turns a linear fit of rows that were rounded to fit->quantum into a fit of the rows themselves,
 * with the same plane, and gives it their objective and bound.
 *
 * Keeping the coefficients would not do. w is a small difference of large sums, in which the rows'
 * rounding errors can outweigh it. */
MUST_CHECK bool unround_fit(const Hulls *hulls, const AccelMatrix *x, Fit *fit, Fault *fault);
