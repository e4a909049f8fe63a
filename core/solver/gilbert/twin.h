#pragma once

#include "accel/gilbert.h"

/* The processing-element array on the host. It needs no device, and never fails. */
extern const AccelGilbert GILBERT_TWIN;
