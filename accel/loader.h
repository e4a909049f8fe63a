/* Finds plug-ins and opens their devices. Back end NAME is the file svmpool-NAME.so, in
 * ../lib/svmpool from the running program or in the folders of SVMPOOL_PLUGIN_PATH. */
#pragma once

#include "accel/backends.h"

/* An open device. */
typedef struct {
    const AccelPlugin *plugin;
    AccelDevice *device;
    AccelInfo info;
    unsigned host_threads; /* for the host's share of the work, such as the audit */
} Accel;

/* Opens "cpu", "xrt:0", "cuda:1" and so on. `options` may be NULL. */
MUST_CHECK Accel *accel_open(const char *id, const AccelOptions *options, AccelError *error);
/* The same for a plug-in that is at hand. `unit` is what would follow the colon, or "". */
MUST_CHECK Accel *accel_open_plugin(const AccelPlugin *plugin, const char *unit,
                                    const AccelOptions *options, AccelError *error);
void accel_close(Accel *accel);

/* Describes up to `capacity` devices of all back ends that load here, and returns how many. A
 * GPU that two back ends reach is a last resort in the second. */
size_t accel_probe(AccelInfo *found, size_t capacity);
