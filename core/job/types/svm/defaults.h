/* The defaults that depend on the dataset. They read its statistics, and no rows. */
#pragma once

#include "core/run/classes.h"

/* Turns the type "auto" into c_svc or epsilon_svr. */
MUST_CHECK bool settle_type(JobSpec *spec, const Dataset *train, Fault *fault);
void settle_scale(JobSpec *spec, const Dataset *train);
void settle_positive(JobSpec *spec, const Classes *classes);
/* Once the scale is settled. */
MUST_CHECK bool settle_gamma(JobSpec *spec, const Statistics *statistics, Fault *fault);

/* The unit of a regression's c, epsilon and tolerance: its target's standard deviation. Else 1. */
double target_unit(const JobSpec *spec, const Statistics *statistics);
void settle_target_parameters(JobSpec *spec, const Statistics *statistics);
