/* The decoder of messages between server and workers, and the readers of what they carry. */
#include "core/job/spec.h"
#include "core/wire/values.h"
#include "tests/fuzz/harness.h"

/* What was decoded encodes, and decodes to the same. */
static void check_round_trip(const WireMessage *message)
{
    g_autoptr(GString) bytes = wire_encode(message->header);
    g_string_append_len(bytes, message->payload, (gssize)message->payload_size);
    g_auto(WireMessage) again = {0};
    if (!wire_decode(bytes->str, bytes->len, &again, &(Fault){0}) ||
        !json_equal(again.header, message->header) || again.payload_size != message->payload_size)
        abort();
}

static void check_sendable(json_t *json)
{
    if (!json)
        abort();
    json_decref(json);
}

/* A job comes from a client, and its JSON is then what a worker reads. */
static void check_job(json_t *json)
{
    Fault fault;
    g_autoptr(JobSpec) spec = job_spec_parse(json, &fault);
    if (!spec) {
        check_sendable(fault_json(&fault));
        return;
    }
    json_auto_t *sent = job_spec_json(spec);
    g_autoptr(JobSpec) again = job_spec_parse(sent, &fault);
    g_assert_nonnull(again);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    g_auto(WireMessage) message = {0};
    Fault fault, failure;
    if (!wire_decode(bytes, size, &message, &fault)) {
        check_sendable(fault_json(&fault));
        return 0;
    }
    check_round_trip(&message);
    if (wire_failure_parse(message.header, &failure, &fault))
        check_sendable(wire_failure(&failure));
    Device device;
    if (device_parse(json_object_get(message.header, "device"), &device, &fault))
        check_sendable(device_json(&device.info));
    check_job(json_object_get(message.header, "spec"));
    return 0;
}
