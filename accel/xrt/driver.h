/* The driver library below XRT: the vendor's for cards or for hardware emulation, or a simulated
 * card. A process gets one. */
#pragma once

#include <limits.h>
#include <xrt/xrt_device.h>

#include "accel/accel.h"

typedef enum {
    DRIVER_CARD,
    DRIVER_EMULATION, /* Vitis simulates the synthesised kernels */
    DRIVER_SIMULATION,
} DriverKind;

typedef struct {
    DriverKind kind;
    const char *library; /* a simulated card's lies in sim/, beside the plug-in */
    double slowest_hz;   /* a launch that runs slower still has hung */
    double patience_s;   /* for any launch, beyond what its size needs */
    const char *unit;    /* these three only for a simulated card: its name after "xrt:" */
    const char *name;
    bool runs_rtl; /* and not its twin */
} Driver;

/* Loads the library that serves this unit, under the present XCL_EMULATION_MODE. */
MUST_CHECK const Driver *driver_load(const char *unit, AccelError *error);

/* Where one of the simulated card's files is installed. */
void driver_simulator_path(const char *file, char path[PATH_MAX]);
uint64_t driver_simulated_cycles(xrtDeviceHandle card);
