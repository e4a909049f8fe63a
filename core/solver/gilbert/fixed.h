#pragma once

#include "core/solver/gilbert/hulls.h"

/* Trains on the device's processing-element array or, on the CPU, on its emulator. The fit's gap is
 * that of the rounded problem; its model, objective and bound are those of the rows as given. */
MUST_CHECK bool fixed_point_fit(const Gram *gram, Hulls *hulls, Fit *fit, Fault *fault);
