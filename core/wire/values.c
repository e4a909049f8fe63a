#include "core/wire/values.h"

#include <string.h>

#include "accel/backends.h"
#include "core/gram/kernel_functions.h"

static const char *const KIND_NAMES[] = {
    [FAULT_MALFORMED] = "malformed", [FAULT_INVALID] = "invalid",     [FAULT_LIMIT] = "limit",
    [FAULT_NOT_FOUND] = "not_found", [FAULT_CONFLICT] = "conflict",   [FAULT_NO_SPACE] = "no_space",
    [FAULT_NO_MEMORY] = "no_memory", [FAULT_CANCELLED] = "cancelled", [FAULT_UNSOLVED] = "unsolved",
    [FAULT_UNSUITED] = "unsuited",   [FAULT_DEVICE] = "device",       [FAULT_INTERNAL] = "internal",
};

static const char *const WAITING_CODES[] = {
#define ERROR(constant, code, kind)
#define WARNING(constant, code)
#define WAITING(constant, code) [constant] = (code),
#include "core/base/codes.def"
};

json_t *json_lenient_string(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return json_string(valid);
}

json_t *fault_json(const Fault *fault)
{
    return json_pack("{s:o, s:o, s:o*, s:o*, s:o*, s:o*}", "code", json_lenient_string(fault->code),
                     "detail", json_lenient_string(fault->message), "advice",
                     *fault->advice ? json_lenient_string(fault->advice) : NULL, "line",
                     fault->line ? json_integer((json_int_t)fault->line) : NULL, "column",
                     fault->column ? json_integer((json_int_t)fault->column) : NULL, "pointer",
                     *fault->pointer ? json_lenient_string(fault->pointer) : NULL);
}

json_t *waiting_json(WaitingCode code, const char *message)
{
    return json_pack("{s:s, s:o}", "code", WAITING_CODES[code], "message",
                     json_lenient_string(message));
}

bool waiting_is(const json_t *waiting, WaitingCode code)
{
    return g_strcmp0(json_text(waiting, "code"), WAITING_CODES[code]) == 0;
}

json_t *wire_failure(const Fault *fault)
{
    return json_pack("{s:s, s:s, s:o}", "type", "failure", "kind", KIND_NAMES[fault->kind], "error",
                     fault_json(fault));
}

static FaultKind kind_named(const char *name)
{
    for (size_t kind = 0; kind < G_N_ELEMENTS(KIND_NAMES); kind++)
        if (g_strcmp0(KIND_NAMES[kind], name) == 0)
            return (FaultKind)kind;
    return FAULT_INTERNAL;
}

bool wire_failure_parse(json_t *header, Fault *failure, Fault *fault)
{
    const char *kind, *code, *detail, *advice = "", *pointer = "";
    if (!wire_unpack(header, fault, "{s:s, s:{s:s, s:s, s?s, s?s}}", "kind", &kind, "error", "code",
                     &code, "detail", &detail, "advice", &advice, "pointer", &pointer))
        return false;
    fault_relay(failure, kind_named(kind), code, detail);
    fault_advise(failure, "%s", advice);
    g_strlcpy(failure->pointer, pointer, sizeof failure->pointer);
    return true;
}

static const struct {
    const char *name;
    unsigned bit;
} ABILITIES[] = {
    {"host", ABILITY_HOST},
    {"analytics", ABILITY_ANALYTICS},
    {"fixed_point", ABILITY_FIXED_POINT},
};

/* Those above, then the kernel functions. NULL after the last. */
static const char *ability_at(size_t index, unsigned *bit)
{
    if (index < G_N_ELEMENTS(ABILITIES)) {
        *bit = ABILITIES[index].bit;
        return ABILITIES[index].name;
    }
    size_t kernel = index - G_N_ELEMENTS(ABILITIES);
    *bit = ABILITY_KERNEL(kernel);
    return kernel < KERNEL_FUNCTION_COUNT ? KERNEL_FUNCTIONS[kernel].name : NULL;
}

static json_t *abilities_json(unsigned abilities)
{
    json_t *names = json_array();
    unsigned bit;
    const char *name;
    for (size_t a = 0; (name = ability_at(a, &bit)); a++)
        if (abilities & bit)
            json_array_append_new(names, json_string(name));
    return names;
}

/* An older worker names none, and has those of its back end. */
static unsigned abilities_parse(const json_t *names, const char *backend)
{
    unsigned abilities = names ? 0 : BACKENDS[backend_of(backend)].abilities, bit;
    const char *name;
    for (size_t a = 0; (name = ability_at(a, &bit)); a++)
        for (size_t n = 0; n < json_array_size(names); n++)
            if (g_strcmp0(json_string_value(json_array_get(names, n)), name) == 0)
                abilities |= bit;
    return abilities;
}

json_t *device_json(const AccelInfo *info)
{
    g_autofree char *backend = g_strndup(info->id, strcspn(info->id, ":"));
    return json_pack("{s:o, s:o, s:o, s:I, s:I, s:I, s:b, s:b, s:b, s:b, s:o}", "id",
                     json_lenient_string(info->id), "backend", json_lenient_string(backend), "name",
                     json_lenient_string(info->name), "memory_bytes",
                     (json_int_t)MIN(info->memory_bytes, INT64_MAX), "max_columns",
                     (json_int_t)MIN(info->max_columns, INT64_MAX), "threads",
                     (json_int_t)info->threads, "float64", info->float64, "precomputed",
                     (info->abilities & ABILITY_KERNEL(ACCEL_PRECOMPUTED)) != 0, "simulated",
                     info->simulated, "last_resort", info->last_resort, "abilities",
                     abilities_json(info->abilities));
}

bool device_parse(json_t *json, Device *device, Fault *fault)
{
    const char *id, *backend, *name;
    json_int_t memory_bytes, max_columns, threads;
    int float64, simulated, last_resort;
    if (!wire_unpack(json, fault, "{s:s, s:s, s:s, s:I, s:I, s:I, s:b, s:b, s:b}", "id", &id,
                     "backend", &backend, "name", &name, "memory_bytes", &memory_bytes,
                     "max_columns", &max_columns, "threads", &threads, "float64", &float64,
                     "simulated", &simulated, "last_resort", &last_resort))
        return false;

    *device =
        (Device){.info = {
                     .memory_bytes = (uint64_t)memory_bytes,
                     .max_columns = (size_t)max_columns,
                     .threads = (unsigned)threads,
                     .float64 = float64,
                     .simulated = simulated,
                     .last_resort = last_resort,
                     .abilities = abilities_parse(json_object_get(json, "abilities"), backend),
                 }};
    g_strlcpy(device->backend, backend, sizeof device->backend);
    g_strlcpy(device->info.id, id, sizeof device->info.id);
    g_strlcpy(device->info.name, name, sizeof device->info.name);
    return true;
}
