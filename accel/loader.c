#include "accel/loader.h"

#include <dlfcn.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void plugin_folders(char folders[PATH_MAX])
{
    const char *chosen = getenv("SVMPOOL_PLUGIN_PATH");
    char program[PATH_MAX] = "";
    if (chosen)
        snprintf(folders, PATH_MAX, "%s", chosen);
    else if (readlink("/proc/self/exe", program, sizeof program - 1) > 0)
        snprintf(folders, PATH_MAX, "%s/../lib/svmpool", dirname(program));
}

static bool find_plugin(const char *backend, char path[PATH_MAX])
{
    char folders[PATH_MAX] = "";
    plugin_folders(folders);
    for (char *rest = folders, *folder; (folder = strtok_r(rest, ":", &rest));) {
        snprintf(path, PATH_MAX, "%s/svmpool-%s.so", folder, backend);
        if (access(path, F_OK) == 0)
            return true;
    }
    return false;
}

/* Plug-ins are never unloaded: their drivers leave threads and exit handlers behind. */
static const AccelPlugin *load_plugin(const char *backend, AccelError *error)
{
    char path[PATH_MAX];
    if (!find_plugin(backend, path)) {
        accel_fail(error, ACCEL_UNAVAILABLE, "the %s back end is not installed", backend);
        return NULL;
    }
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    const AccelPlugin *plugin = library ? dlsym(library, "accel_plugin") : NULL;
    if (!plugin) {
        accel_fail(error, ACCEL_UNAVAILABLE, "the %s back end is not available: %s", backend,
                   dlerror());
        return NULL;
    }
    if (plugin->version != ACCEL_VERSION) {
        accel_fail(error, ACCEL_UNAVAILABLE, "the %s plug-in has interface version %u, not %u",
                   backend, plugin->version, ACCEL_VERSION);
        return NULL;
    }
    return plugin;
}

Accel *accel_open(const char *id, const AccelOptions *options, AccelError *error)
{
    Backend backend = backend_of(id);
    if (backend == BACKEND_AUTO) {
        accel_fail(error, ACCEL_UNAVAILABLE, "\"%s\" is not a device: use %s", id,
                   device_forms(" or ").text);
        return NULL;
    }
    const AccelPlugin *plugin = load_plugin(BACKENDS[backend].name, error);
    const char *colon = strchr(id, ':');
    return plugin ? accel_open_plugin(plugin, colon ? colon + 1 : "", options, error) : NULL;
}

/* Adds a back end's devices to the `count` that have been found, and returns the new count. */
static size_t probe_backend(Backend backend, AccelInfo *found, size_t count, size_t capacity)
{
    const AccelPlugin *plugin = load_plugin(BACKENDS[backend].name, &(AccelError){0});
    size_t end = count + (plugin ? plugin->probe(found + count, capacity - count) : 0);
    for (size_t own = count; own < end; own++)
        for (size_t earlier = 0; earlier < count; earlier++)
            found[own].last_resort |= strcmp(found[own].name, found[earlier].name) == 0;
    return end;
}

size_t accel_probe(AccelInfo *found, size_t capacity)
{
    size_t count = 0;
    for (Backend backend = BACKEND_HOST + 1; backend < BACKEND_COUNT; backend++)
        count = probe_backend(backend, found, count, capacity);
    return probe_backend(BACKEND_HOST, found, count, capacity);
}
