#include "worker/link.h"

#include <string.h>
#include <unistd.h>

#define LINGER_MS 200

static void *connect_dealer(void *context, const char *endpoint)
{
    void *socket = zmq_socket(context, ZMQ_DEALER);
    if (!socket)
        return NULL;
    /* Nothing is queued while the server is away: it would be stale by the time it arrived. */
    zmq_setsockopt(socket, ZMQ_IMMEDIATE, &(int){1}, sizeof(int));
    zmq_setsockopt(socket, ZMQ_LINGER, &(int){LINGER_MS}, sizeof(int));
    zmq_setsockopt(socket, ZMQ_MAXMSGSIZE, &(int64_t){WIRE_MAX_BYTES}, sizeof(int64_t));
    if (zmq_connect(socket, endpoint) == 0)
        return socket;
    zmq_close(socket);
    return NULL;
}

bool link_open(Link *link, const char *endpoint, Fault *fault)
{
    *link = (Link){.context = zmq_ctx_new()};
    link->control = connect_dealer(link->context, endpoint);
    link->bulk = connect_dealer(link->context, endpoint);
    return (link->control && link->bulk) || fault_errno(fault, "cannot connect to %s", endpoint);
}

void link_close(Link *link)
{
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
    bool whole = !payload || pread(payload->file, bytes + head->len, payload->size,
                                   (off_t)payload->offset) == (ssize_t)payload->size;
    bool sent = whole && zmq_msg_send(&frame, socket, ZMQ_DONTWAIT) >= 0;
    zmq_msg_close(&frame);
    return sent;
}

bool link_receive(void *socket, WireMessage *message, Fault *fault)
{
    *message = (WireMessage){0};
    zmq_msg_t frame;
    zmq_msg_init(&frame);
    bool understood = zmq_msg_recv(&frame, socket, ZMQ_DONTWAIT) < 0 ||
                      wire_decode(zmq_msg_data(&frame), zmq_msg_size(&frame), message, fault);
    zmq_msg_close(&frame);
    message->payload = NULL;
    message->payload_size = 0;
    return understood;
}
