#include "accel/backends.h"

#include <string.h>

/* Of two back ends that reach the same hardware, the better comes first. */
const BackendRow BACKENDS[] = {
    [BACKEND_AUTO] = {"auto", .abilities = ~0U},
    [BACKEND_HOST] = {"cpu", .abilities = ~(unsigned)ABILITY_FIXED_POINT},
    {"xrt", ABILITY_DOT_KERNELS | ABILITY_FIXED_POINT, .has_simulator = true},
    {"cuda", .abilities = ABILITY_DOT_KERNELS | ABILITY_ANALYTICS},
    {"opencl", .abilities = ABILITY_DOT_KERNELS | ABILITY_ANALYTICS},
    {0},
};
const unsigned BACKEND_COUNT = sizeof BACKENDS / sizeof *BACKENDS - 1;

Backend backend_of(const char *id)
{
    size_t length = strcspn(id, ":");
    for (Backend b = BACKEND_HOST; b < BACKEND_COUNT; b++)
        if (strlen(BACKENDS[b].name) == length && memcmp(BACKENDS[b].name, id, length) == 0)
            return b;
    return BACKEND_AUTO;
}

bool is_device_id(const char *id)
{
    Backend backend = backend_of(id);
    const char *colon = strchr(id, ':');
    if (backend == BACKEND_HOST || !colon)
        return backend == BACKEND_HOST && !colon;
    const char *unit = colon + 1;
    bool numbered = *unit && !unit[strspn(unit, "0123456789")];
    return backend != BACKEND_AUTO &&
           (numbered || (BACKENDS[backend].has_simulator && strcmp(unit, "sim") == 0));
}

static BackendList list_backends(unsigned ability, bool as_devices, const char *conjunction)
{
    Backend last = BACKEND_COUNT - 1;
    while (!backend_can(last, ability))
        last--;
    BackendList list = {""};
    for (Backend b = BACKEND_HOST; b <= last; b++) {
        size_t used = strlen(list.text);
        const char *before = !used ? "" : b == last ? conjunction : ", ";
        const char *form = !as_devices || b == BACKEND_HOST ? "%s%s"
                           : BACKENDS[b].has_simulator      ? "%s%s:N, %s:sim"
                                                            : "%s%s:N";
        if (backend_can(b, ability))
            snprintf(list.text + used, sizeof list.text - used, form, before, BACKENDS[b].name,
                     BACKENDS[b].name);
    }
    return list;
}

BackendList backends_with(unsigned ability)
{
    return list_backends(ability, false, " or ");
}

BackendList device_forms(const char *conjunction)
{
    return list_backends(~0U, true, conjunction);
}
