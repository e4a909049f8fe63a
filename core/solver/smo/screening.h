/* Screening. Most kernel values of a classifier serve only to show that a row lies beyond the
 * margin, and rough ones are enough for that. So a rough fit finds the rows near the margin, and
 * those alone are then fitted exactly. */
#pragma once

#include "core/solver/smo/pilot.h"

/* An attempt for c_svc in ACCEL_INT8, or after a useful pilot. Once solved, the fit's precision is
 * that of the near rows. */
MUST_CHECK Outcome attempt_screened(Smo *smo, const Pilot *pilot, Fault *fault);
