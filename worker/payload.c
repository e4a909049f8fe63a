#include "worker/payload.h"

#include "core/data/files.h"
#include "core/program/disk.h"
#include "core/wire/message.h"
#include "worker/executor.h"

static bool append(Payload *payload, const void *bytes, size_t size, Fault *fault)
{
    int file = payload->on_disk ? EXECUTOR_OUTPUT_FILE : EXECUTOR_MODEL_FILE;
    if (payload->on_disk && size > disk_room(file, 1)) {
        g_autofree char *written = g_format_size(payload->size);
        fault_set(fault, ERR_DISK_FULL,
                  "the worker's disk has no room for more than %s of the output", written);
        return fault_advise(fault, "Ask for fewer rows or columns, or free some of that disk.");
    }
    if (!write_at(file, bytes, size, payload->size))
        return fault_errno(fault, "the worker cannot keep the result");
    payload->size += size;
    return true;
}

bool payload_add_model(Payload *payload, GBytes *model, Fault *fault)
{
    payload->model_start = payload->size;
    return append(payload, g_bytes_get_data(model, NULL), g_bytes_get_size(model), fault);
}

static bool move_to_disk(Payload *payload, Fault *fault)
{
    size_t size = payload->size;
    g_autofree char *start = g_malloc(size);
    if (!read_at(EXECUTOR_MODEL_FILE, start, size, 0))
        return fault_errno(fault, "the worker cannot keep the result");
    *payload = (Payload){.on_disk = true};
    return append(payload, start, size, fault);
}

static bool write_output(void *context, const void *bytes, size_t size, Fault *fault)
{
    Payload *payload = context;
    bool outgrown = !payload->on_disk && payload->size + size > WIRE_CHUNK_BYTES;
    return (!outgrown || move_to_disk(payload, fault)) && append(payload, bytes, size, fault);
}

Sink payload_sink(Payload *payload)
{
    return (Sink){write_output, payload};
}
