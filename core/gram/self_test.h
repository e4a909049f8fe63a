#pragma once

#include "accel/loader.h"
#include "core/base/fault.h"

/* A known-answer test of a few milliseconds, which a device passes before it takes work. */
MUST_CHECK bool device_self_test(Accel *accel, Fault *fault);
