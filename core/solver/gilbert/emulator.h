#pragma once

#include "accel/gilbert.h"

/* Emulates the FPGA's fixed-point array on the host. It needs no device, and never fails. */
extern const AccelGilbert GILBERT_EMULATOR;
