/* Times a device, and its host, on generated rows. That takes a CPU some tens of milliseconds. */
#pragma once

#include "accel/loader.h"
#include "core/base/fault.h"
#include "core/cost/rates.h"

/* A device that is too small for the rows gets the usual rates. */
MUST_CHECK bool measure_rates(const Accel *accel, DeviceRates *rates, Fault *fault);
