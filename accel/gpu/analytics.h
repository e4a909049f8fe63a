/* The GPU's side of accel/analytics.h. */
#pragma once

#include "accel/analytics.h"

extern const AccelAnalytics GPU_ANALYTICS;
