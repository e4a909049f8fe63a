/* The two ways to shorten w. Each must follow a hulls_measure() that found a gap. */
#pragma once

#include "core/solver/gilbert/rows.h"

MUST_CHECK bool step_pairwise(Hulls *hulls, KernelRows *rows, Fault *fault);
MUST_CHECK bool step_plain(Hulls *hulls, KernelRows *rows, Fault *fault);
