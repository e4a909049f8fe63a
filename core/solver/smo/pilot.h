/* A quick fit of a random sample of a large classifier's rows. If few of them become vectors, its
 * margin shows which of all the rows are likely to. */
#pragma once

#include "core/solver/smo/attempt.h"

typedef struct {
    bool useful;  /* and then the dual begins at its beta */
    double level; /* the gradient on its margin */
} Pilot;

/* Runs only where it may pay: for a c_svc on rounded rows that begins at zero. */
MUST_CHECK bool pilot_fit(Smo *smo, Pilot *pilot, Fault *fault);
