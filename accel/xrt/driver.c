#include "accel/xrt/driver.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "accel/xrt/messages.h"

static const Driver CARDS = {DRIVER_CARD, "libxrt_core.so.2", 25e6, .patience_s = 10};
static const Driver EMULATION = {DRIVER_EMULATION, "libxrt_hwemu.so.2", 10, .patience_s = 600};
static const Driver SIMULATORS[] = {
    {DRIVER_SIMULATION, "simulated-card.so", 25e6, 10, "sim", .name = "Simulated Alveo card"},
    {DRIVER_SIMULATION, "simulated-rtl.so", 1e3, 10, "rtl",
     "Simulated Alveo card, with the RTL kernel", .runs_rtl = true},
};

static pthread_mutex_t loading = PTHREAD_MUTEX_INITIALIZER;
static const Driver *loaded;
static void *library;

static const Driver *choose(const char *unit, AccelError *error)
{
    for (size_t s = 0; s < sizeof SIMULATORS / sizeof *SIMULATORS; s++)
        if (strcmp(unit, SIMULATORS[s].unit) == 0)
            return &SIMULATORS[s];
    const char *mode = getenv("XCL_EMULATION_MODE");
    if (!mode)
        return &CARDS;
    if (strcmp(mode, "hw_emu") == 0)
        return &EMULATION;
    accel_fail(error, ACCEL_UNAVAILABLE,
               "XCL_EMULATION_MODE must be hw_emu or unset, not \"%s\"; xrt:sim runs the kernels' "
               "source without it",
               mode);
    return NULL;
}

void driver_simulator_path(const char *file, char path[PATH_MAX])
{
    Dl_info plugin;
    dladdr(&library, &plugin);
    int folder = strrchr(plugin.dli_fname, '/') - plugin.dli_fname;
    snprintf(path, PATH_MAX, "%.*s/sim/%s", folder, plugin.dli_fname, file);
}

/* XRT aborts if it has no driver library, and again if it is given a second. */
static bool load_library(const Driver *driver, AccelError *error)
{
    if (library)
        return loaded == driver ||
               accel_fail(error, ACCEL_UNAVAILABLE,
                          "this process has opened a card through %s, and cannot use %s too",
                          loaded->library, driver->library);
    bool simulated = driver->kind == DRIVER_SIMULATION;
    char path[PATH_MAX];
    driver_simulator_path(driver->library, path);
    messages_capture();
    library = dlopen(simulated ? path : driver->library, RTLD_LAZY | RTLD_GLOBAL);
    loaded = driver;
    return library ||
           accel_fail(error, ACCEL_UNAVAILABLE, "%s: %s",
                      driver->runs_rtl ? "no simulated RTL kernel, which ./dev rtl-check builds"
                      : simulated      ? "no simulated card, which needs Debian's XRT 2.13"
                                       : "cannot load XRT's driver library",
                      dlerror());
}

const Driver *driver_load(const char *unit, AccelError *error)
{
    const Driver *driver = choose(unit, error);
    pthread_mutex_lock(&loading);
    bool ready = driver && load_library(driver, error);
    pthread_mutex_unlock(&loading);
    return ready ? driver : NULL;
}

uint64_t driver_simulated_cycles(xrtDeviceHandle card)
{
    uint64_t (*cycles)(void *) = dlsym(library, "simulated_card_cycles");
    return cycles ? cycles(xrtDeviceToXclDevice(card)) : 0;
}
