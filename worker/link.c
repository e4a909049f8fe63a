#include "worker/link.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/data/files.h"
#include "core/wire/tcp.h"

#define LINGER_MS 200
#define RECONNECT_PAUSE (200 * G_TIME_SPAN_MILLISECOND)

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
        fault_set(fault, ERR_KEY_FILE_MISSING, "%s", error->message);
        return NULL;
    }
    /* The parser's own message could quote the secret. */
    const char *object = strchr(text, '{');
    json_t *key = object ? json_loads(object, 0, NULL) : NULL;
    return key ? key : json_object();
}

static bool connect_to_server(const Link *link, Connection *connection, Fault *fault)
{
    connection->state = CONNECTION_OPENING;
    connection->attempted_at = g_get_monotonic_time();
    zmq_setsockopt(connection->socket, ZMQ_IPV6, &(int){connection->ipv6}, sizeof(int));
    return zmq_connect(connection->socket, link->options->server) == 0 ||
           fault_errno(fault, "cannot connect to %s", link->options->server);
}

static bool connection_open(const Link *link, Connection *connection, const json_t *key,
                            Fault *fault)
{
    const int watched = ZMQ_EVENT_HANDSHAKE_SUCCEEDED | ZMQ_EVENT_HANDSHAKE_FAILED_AUTH |
                        ZMQ_EVENT_CONNECT_RETRIED | ZMQ_EVENT_DISCONNECTED;
    g_autofree char *events = g_strdup_printf("inproc://events-%p", (void *)connection);
    connection->socket = zmq_socket(link->context, ZMQ_DEALER);
    connection->events = zmq_socket(link->context, ZMQ_PAIR);
    if (!connection->events || zmq_socket_monitor(connection->socket, events, watched) < 0 ||
        zmq_connect(connection->events, events) < 0)
        return fault_errno(fault, "cannot make a socket");

    wire_configure(connection->socket, LINGER_MS);
    /* Nothing is queued while the server is away: it would be stale by the time it arrived. */
    zmq_setsockopt(connection->socket, ZMQ_IMMEDIATE, &(int){1}, sizeof(int));
    for (size_t k = 0; key && k < G_N_ELEMENTS(KEYS); k++) {
        const char *text = json_text(key, KEYS[k].member);
        if (!wire_is_key(text) ||
            zmq_setsockopt(connection->socket, KEYS[k].option, text, WIRE_KEY_LENGTH + 1) < 0)
            return fault_set(fault, ERR_BAD_KEY, "%s is not a worker key: it has no %s",
                             link->options->key_file, KEYS[k].member);
    }
    connection->ipv6 = wire_is_ipv6(link->options->server);
    return connect_to_server(link, connection, fault);
}

bool link_open(Link *link, const WorkerOptions *options, Fault *fault)
{
    *link = (Link){.options = options, .context = zmq_ctx_new()};
    json_auto_t *key = options->key_file ? read_key_file(options->key_file, fault) : NULL;
    return (key || !options->key_file) && connection_open(link, &link->bulk, key, fault) &&
           connection_open(link, &link->control, key, fault);
}

static bool read_events(Connection *connection, Fault *fault)
{
    /* An event is a frame that starts with its number, and a frame with the endpoint. */
    for (uint16_t event; zmq_recv(connection->events, &event, sizeof event, ZMQ_DONTWAIT) >= 0;) {
        zmq_recv(connection->events, NULL, 0, 0);
        if (event == ZMQ_EVENT_HANDSHAKE_FAILED_AUTH)
            return fault_set(fault, ERR_KEY_REFUSED,
                             "the server refused this key: it is unknown or revoked");
        connection->state =
            event == ZMQ_EVENT_HANDSHAKE_SUCCEEDED ? CONNECTION_UP : CONNECTION_DOWN;
        connection->answered |= connection->state == CONNECTION_UP;
    }
    return true;
}

/* ZeroMQ would retry by itself, but not after a peer that speaks another protocol, and with only
 * one family of a name's addresses. */
static bool reconnect(const Link *link, Connection *connection, Fault *fault)
{
    if (connection->state != CONNECTION_DOWN ||
        g_get_monotonic_time() < connection->attempted_at + RECONNECT_PAUSE)
        return true;
    if (!connection->answered && !wire_is_ipv6(link->options->server))
        connection->ipv6 = !connection->ipv6;
    zmq_disconnect(connection->socket, link->options->server);
    return connect_to_server(link, connection, fault);
}

bool link_is_up(const Link *link)
{
    return link->control.state == CONNECTION_UP && link->bulk.state == CONNECTION_UP;
}

static bool show_health(Link *link, Fault *fault)
{
    const char *path = link->options->health_file;
    int64_t now = g_get_monotonic_time();
    if (!path || now < link->health_due)
        return true;
    link->health_due = now + G_TIME_SPAN_SECOND;
    int file = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0644);
    if (file < 0)
        return fault_errno(fault, "cannot write to %s", path);
    futimens(file, NULL);
    close(file);
    return true;
}

static void log_change(Link *link)
{
    const char *server = link->options->server;
    if (link->warned && link_is_up(link)) {
        g_message("connected to %s", server);
        link->warned = false;
    } else if (!link->warned && link->control.state == CONNECTION_DOWN) {
        g_warning("no answer from %s, which may be down or not the key file's server; trying again",
                  server);
        link->warned = true;
    }
}

bool link_check(Link *link, Fault *fault)
{
    if (!read_events(&link->control, fault) || !read_events(&link->bulk, fault))
        return false;
    log_change(link);
    if (link_is_up(link))
        return show_health(link, fault);
    return reconnect(link, &link->control, fault) && reconnect(link, &link->bulk, fault);
}

static void connection_close(Connection *connection)
{
    if (connection->socket)
        zmq_socket_monitor(connection->socket, NULL, 0);
    g_clear_pointer(&connection->events, zmq_close);
    g_clear_pointer(&connection->socket, zmq_close);
}

void link_close(Link *link)
{
    connection_close(&link->control);
    connection_close(&link->bulk);
    g_clear_pointer(&link->context, zmq_ctx_term);
}

bool link_send(void *socket, const json_t *header, const FilePart *payload)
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
