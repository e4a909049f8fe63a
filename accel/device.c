/* Opening and closing, apart from the search for plug-ins, which libsvmpool does without. */
#include "accel/host.h"
#include "accel/host_memory.h"
#include "accel/loader.h"

Accel *accel_open_plugin(const AccelPlugin *plugin, const char *unit, const AccelOptions *options,
                         AccelError *error)
{
    Accel *accel = host_new(1, sizeof *accel, error);
    if (!accel)
        return NULL;
    accel->plugin = plugin;
    accel->host_threads = options && options->threads ? options->threads : host_threads();
    accel->device = plugin->open(unit, options ? options : &(AccelOptions){0}, &accel->info, error);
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
