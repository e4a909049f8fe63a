#include "accel/loader.h"

#include <dlfcn.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "accel/host.h"

static const char *const BACKENDS[] = {"xrt", "cuda", "opencl", "cpu"};
static const size_t BACKEND_COUNT = sizeof BACKENDS / sizeof *BACKENDS;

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

static const char *backend_of(const char *id)
{
    size_t length = strcspn(id, ":");
    for (size_t b = 0; b < BACKEND_COUNT; b++)
        if (strlen(BACKENDS[b]) == length && memcmp(BACKENDS[b], id, length) == 0)
            return BACKENDS[b];
    return NULL;
}

Accel *accel_open(const char *id, const AccelOptions *options, AccelError *error)
{
    const char *backend = backend_of(id);
    if (!backend) {
        accel_fail(error, ACCEL_UNAVAILABLE,
                   "\"%s\" is not a device: use cpu, xrt:N, xrt:sim, cuda:N or opencl:N", id);
        return NULL;
    }
    const AccelPlugin *plugin = load_plugin(backend, error);
    if (!plugin)
        return NULL;

    Accel *accel = calloc(1, sizeof *accel);
    if (!accel) {
        accel_fail(error, ACCEL_TOO_LARGE, "out of memory");
        return NULL;
    }
    const char *colon = strchr(id, ':');
    accel->plugin = plugin;
    accel->host_threads = options && options->threads ? options->threads : host_threads();
    snprintf(accel->backend, sizeof accel->backend, "%s", backend);
    accel->device = plugin->open(colon ? colon + 1 : "", options ? options : &(AccelOptions){0},
                                 &accel->info, error);
    if (!accel->device) {
        free(accel);
        return NULL;
    }
    return accel;
}

void accel_close(Accel *accel)
{
    if (accel)
        accel->plugin->close(accel->device);
    free(accel);
}

size_t accel_probe(AccelInfo *found, size_t capacity)
{
    size_t count = 0;
    for (size_t b = 0; b < BACKEND_COUNT; b++) {
        AccelError absent;
        const AccelPlugin *plugin = load_plugin(BACKENDS[b], &absent);
        if (plugin)
            count += plugin->probe(found + count, capacity - count);
    }
    return count;
}
