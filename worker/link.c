#include "worker/link.h"

#include <string.h>

#include "core/data/files.h"
#include "core/wire/tcp.h"

#define LINGER_MS 200
#define EVENTS "inproc://events"

static const struct {
    const char *member;
    int option;
} KEYS[] = {
    {"server_key", ZMQ_CURVE_SERVERKEY},
    {"public_key", ZMQ_CURVE_PUBLICKEY},
    {"secret_key", ZMQ_CURVE_SECRETKEY},
};

static json_t *read_key_file(const char *path, Fault *fault)
{
    g_autofree char *text = NULL;
    g_autoptr(GError) error = NULL;
    if (!g_file_get_contents(path, &text, NULL, &error)) {
        fault_set(fault, FAULT_NOT_FOUND, "bad_key", "%s", error->message);
        return NULL;
    }
    /* The parser's own message could quote the secret. */
    const char *object = strchr(text, '{');
    json_t *key = object ? json_loads(object, 0, NULL) : NULL;
    return key ? key : json_object();
}

static bool set_up(void *socket, const WorkerOptions *options, const json_t *key, Fault *fault)
{
    wire_configure(socket, LINGER_MS);
    wire_choose_family(socket, options->server);
    /* Nothing is queued while the server is away: it would be stale by the time it arrived. */
    zmq_setsockopt(socket, ZMQ_IMMEDIATE, &(int){1}, sizeof(int));
    for (size_t k = 0; key && k < G_N_ELEMENTS(KEYS); k++) {
        const char *text = json_text(key, KEYS[k].member);
        if (!wire_is_key(text) ||
            zmq_setsockopt(socket, KEYS[k].option, text, WIRE_KEY_LENGTH + 1) < 0)
            return fault_set(fault, FAULT_MALFORMED, "bad_key",
                             "%s is not a worker key: it has no %s", options->key_file,
                             KEYS[k].member);
    }
    return zmq_connect(socket, options->server) == 0 ||
           fault_errno(fault, "cannot connect to %s", options->server);
}

bool link_open(Link *link, const WorkerOptions *options, Fault *fault)
{
    *link = (Link){.context = zmq_ctx_new()};
    link->control = zmq_socket(link->context, ZMQ_DEALER);
    link->bulk = zmq_socket(link->context, ZMQ_DEALER);
    link->events = zmq_socket(link->context, ZMQ_PAIR);
    int watched =
        ZMQ_EVENT_HANDSHAKE_SUCCEEDED | ZMQ_EVENT_HANDSHAKE_FAILED_AUTH | ZMQ_EVENT_CONNECT_RETRIED;
    if (!link->bulk || zmq_socket_monitor(link->control, EVENTS, watched) < 0 ||
        zmq_connect(link->events, EVENTS) < 0)
        return fault_errno(fault, "cannot make a socket");

    json_auto_t *key = options->key_file ? read_key_file(options->key_file, fault) : NULL;
    return (key || !options->key_file) && set_up(link->bulk, options, key, fault) &&
           set_up(link->control, options, key, fault);
}

bool link_check(Link *link, Fault *fault)
{
    /* An event is a frame that starts with its number, and a frame with the endpoint. */
    for (uint16_t event; zmq_recv(link->events, &event, sizeof event, ZMQ_DONTWAIT) >= 0;) {
        char endpoint[256] = "";
        zmq_recv(link->events, endpoint, sizeof endpoint - 1, 0);
        if (event == ZMQ_EVENT_HANDSHAKE_FAILED_AUTH)
            return fault_set(fault, FAULT_INVALID, "key_refused",
                             "the server refused this key: it is unknown or revoked");
        if (event == ZMQ_EVENT_HANDSHAKE_SUCCEEDED && link->complained)
            g_message("connected to %s", endpoint);
        else if (event == ZMQ_EVENT_CONNECT_RETRIED && !link->complained)
            g_warning(
                "no answer from %s, which may be down or not the key file's server; trying again",
                endpoint);
        link->complained = event == ZMQ_EVENT_CONNECT_RETRIED;
    }
    return true;
}

void link_close(Link *link)
{
    if (link->control)
        zmq_socket_monitor(link->control, NULL, 0);
    g_clear_pointer(&link->events, zmq_close);
    g_clear_pointer(&link->control, zmq_close);
    g_clear_pointer(&link->bulk, zmq_close);
    g_clear_pointer(&link->context, zmq_ctx_term);
}

bool link_send(void *socket, const json_t *header, const Payload *payload)
{
    g_autoptr(GString) head = wire_encode(header);
    zmq_msg_t frame;
    if (zmq_msg_init_size(&frame, head->len + (payload ? payload->size : 0)) < 0)
        return false;
    char *bytes = zmq_msg_data(&frame);
    memcpy(bytes, head->str, head->len);
    bool whole =
        !payload || read_at(payload->file, bytes + head->len, payload->size, payload->offset);
    bool sent = whole && zmq_msg_send(&frame, socket, ZMQ_DONTWAIT) >= 0;
    zmq_msg_close(&frame);
    return sent;
}

bool link_receive(void *socket, Arrival *arrival, Fault *fault)
{
    zmq_msg_t *frame = &arrival->frame;
    arrival->message = (WireMessage){0};
    zmq_msg_init(frame);
    return zmq_msg_recv(frame, socket, ZMQ_DONTWAIT) < 0 ||
           wire_decode(zmq_msg_data(frame), zmq_msg_size(frame), &arrival->message, fault);
}

void arrival_clear(Arrival *arrival)
{
    wire_message_clear(&arrival->message);
    zmq_msg_close(&arrival->frame);
}
