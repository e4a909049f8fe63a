/* The first step of screening: a fit to a wide gap, in rounded rows and with no correction. */
#pragma once

#include "core/solver/smo/pilot.h"

/* The margin is 1, and the bytes' error in f is about a hundredth of it. */
#define ROUGH_GAP 0.1

typedef struct {
    GradientRange margin; /* of the rows that were fitted */
    double violation;     /* the worst of any other row against that */
} RoughFit;

/* For an attempt that has begun. Once solved, every row is active and has its f. After a useful
 * pilot only the rows inside its margin are fitted, so their vectors meet the others just once. */
MUST_CHECK Outcome rough_fit(Smo *smo, const Pilot *pilot, RoughFit *rough, Fault *fault);
