/* The driver library below XRT: the vendor's, or the simulated card. A process gets one. */
#pragma once

#include <limits.h>
#include <xrt/xrt_device.h>

#include "accel/accel.h"

/* How many cards the kernel's driver has bound. It loads nothing. */
size_t driver_card_count(void);
/* "XRT 2.13.0, driver 2.13.466": the two have to agree. */
void driver_versions(char *text, size_t size);

MUST_CHECK bool driver_load(bool simulated, AccelError *error);

/* Where the simulated card's file with this extension is installed. */
void driver_simulator_path(const char *extension, char path[PATH_MAX]);
uint64_t driver_simulated_cycles(xrtDeviceHandle card);
