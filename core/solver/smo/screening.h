/* Screening. Most kernel values of a classifier serve only to show that a row lies beyond the
 * margin, and bytes are enough for that. So a rough fit in bytes finds the rows near the margin,
 * and those alone are then fitted exactly. */
#pragma once

#include "core/solver/smo/attempt.h"

/* For c_svc in ACCEL_INT8. Once solved, the fit's precision is that of the near rows. */
MUST_CHECK Attempt attempt_screened;
