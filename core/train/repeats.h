/* Warns of a test set that repeats the training rows. */
#pragma once

#include "core/train/held_out.h"
#include "core/train/training.h"

/* `tested` are the scored rows of the job's test_dataset, matched to the training's draft. */
MUST_CHECK bool warn_of_repeats(const Training *training, JobRun *run, const HeldOut *tested,
                                Fault *fault);
