#include "accel/backends.h"

#include <string.h>

#include "accel/address.h"

/* Of two back ends that reach the same hardware, the better comes first. */
const BackendRow BACKENDS[] = {
    [BACKEND_AUTO] = {"auto", .abilities = ~0U},
    [BACKEND_HOST] = {"cpu", .abilities = ~(unsigned)ABILITY_FIXED_POINT},
    {"xrt", ABILITY_DOT_KERNELS | ABILITY_FIXED_POINT, .simulators = {"sim", "rtl"},
     .has_addresses = true, .can_lend = true},
    {"cuda", ABILITY_DOT_KERNELS | ABILITY_ANALYTICS, .stand_in = "sim"},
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

enum {
    MAX_SIMULATORS = sizeof BACKENDS->simulators / sizeof *BACKENDS->simulators
};

bool is_device_id(const char *id)
{
    Backend backend = backend_of(id);
    const char *colon = strchr(id, ':');
    if (backend == BACKEND_HOST || !colon)
        return backend == BACKEND_HOST && !colon;
    const char *unit = colon + 1;
    const BackendRow *row = &BACKENDS[backend];
    for (size_t s = 0; s < MAX_SIMULATORS && row->simulators[s]; s++)
        if (strcmp(unit, row->simulators[s]) == 0)
            return true;
    if (row->stand_in && strcmp(unit, row->stand_in) == 0)
        return true;
    return backend != BACKEND_AUTO &&
           (is_device_number(unit) || (row->has_addresses && is_pci_address(unit)));
}

static void append(BackendList *list, const char *before, const char *name, const char *unit)
{
    size_t used = strlen(list->text);
    snprintf(list->text + used, sizeof list->text - used, "%s%s%s%s", used ? before : "", name,
             unit ? ":" : "", unit ? unit : "");
}

static void append_other_forms(BackendList *list, const BackendRow *row)
{
    if (row->has_addresses)
        append(list, ", ", row->name, "BDF");
    for (size_t s = 0; s < MAX_SIMULATORS && row->simulators[s]; s++)
        append(list, ", ", row->name, row->simulators[s]);
}

static BackendList list_backends(unsigned ability, bool as_devices, const char *conjunction)
{
    Backend last = BACKEND_COUNT - 1;
    while (!backend_can(last, ability))
        last--;
    BackendList list = {""};
    for (Backend b = BACKEND_HOST; b <= last; b++) {
        if (!backend_can(b, ability))
            continue;
        bool has_units = as_devices && b != BACKEND_HOST;
        append(&list, b == last ? conjunction : ", ", BACKENDS[b].name, has_units ? "N" : NULL);
        if (has_units)
            append_other_forms(&list, &BACKENDS[b]);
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
