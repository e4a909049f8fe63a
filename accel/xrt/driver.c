#include "accel/xrt/driver.h"

#include <dlfcn.h>
#include <experimental/xrt_ini.h>
#include <glob.h>
#include <pthread.h>
#include <string.h>
#include <version.h>

static pthread_mutex_t loading = PTHREAD_MUTEX_INITIALIZER;
static void *library;
static bool library_is_simulated;

size_t driver_card_count(void)
{
    glob_t bound;
    size_t count = glob("/sys/bus/pci/drivers/xocl/*:*", 0, NULL, &bound) ? 0 : bound.gl_pathc;
    globfree(&bound);
    return count;
}

void driver_versions(char *text, size_t size)
{
    char module[24] = "not loaded";
    FILE *file = fopen("/sys/module/xocl/version", "re");
    if (file) {
        if (fscanf(file, "%23[^,\n]", module) != 1)
            strcpy(module, "unknown");
        fclose(file);
    }
    snprintf(text, size, "XRT %s, driver %s", xrt_build_version, module);
}

void driver_simulator_path(const char *extension, char path[PATH_MAX])
{
    Dl_info plugin;
    dladdr(&library, &plugin);
    int folder = strrchr(plugin.dli_fname, '/') - plugin.dli_fname;
    snprintf(path, PATH_MAX, "%.*s/sim/simulated-card.%s", folder, plugin.dli_fname, extension);
}

/* XRT aborts if it has no driver library, and again if it is given a second. */
static bool load_library(bool simulated, AccelError *error)
{
    if (library)
        return library_is_simulated == simulated ||
               accel_fail(error, ACCEL_UNAVAILABLE,
                          "one process cannot open both real and simulated cards");
    char path[PATH_MAX] = "libxrt_core.so.2";
    if (simulated)
        driver_simulator_path("so", path);
    xrtIniStringSet("Runtime.runtime_log", "null");
    library = dlopen(path, RTLD_LAZY | RTLD_GLOBAL);
    library_is_simulated = simulated;
    return library || accel_fail(error, ACCEL_UNAVAILABLE, "%s: %s",
                                 simulated ? "no simulated card, which needs Debian's XRT 2.13"
                                           : "cannot load XRT's driver library",
                                 dlerror());
}

bool driver_load(bool simulated, AccelError *error)
{
    pthread_mutex_lock(&loading);
    bool loaded = load_library(simulated, error);
    pthread_mutex_unlock(&loading);
    return loaded;
}

uint64_t driver_simulated_cycles(xrtDeviceHandle card)
{
    uint64_t (*cycles)(void *) = dlsym(library, "simulated_card_cycles");
    return cycles ? cycles(xrtDeviceToXclDevice(card)) : 0;
}
