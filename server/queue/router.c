#include "server/queue/router.h"

#include <stdatomic.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/un.h>
#include <unistd.h>

#include "core/program/log.h"
#include "core/wire/tcp.h"

#define SOCKET_NAME "worker.sock"
#define ZAP_DOMAIN "svmpool"
#define ZAP_ENFORCE_DOMAIN 93 /* without it, a missing handler would admit everyone */
#define KEY_BYTES 32
#define TICK (200 * G_TIME_SPAN_MILLISECOND)

typedef struct {
    GBytes *route;
    GString *bytes;
} Outgoing;

struct Router {
    RouterHandler handler;
    char *endpoint;
    void *context;
    void *socket;
    void *zap;           /* where ZeroMQ asks whether to admit a key */
    GAsyncQueue *outbox; /* of Outgoing */
    int wakeup;          /* an eventfd, written for each message and to stop */
    GThread *thread;
    atomic_bool stopping;
};

static void outgoing_free(void *pointer)
{
    Outgoing *outgoing = pointer;
    g_bytes_unref(outgoing->route);
    g_string_free(outgoing->bytes, true);
    g_free(outgoing);
}

void router_send(Router *router, GBytes *route, GString *bytes)
{
    Outgoing outgoing = {g_bytes_ref(route), bytes};
    g_async_queue_push(router->outbox, g_memdup2(&outgoing, sizeof outgoing));
    eventfd_write(router->wakeup, 1);
}

static void send_outgoing(Router *router)
{
    for (Outgoing *outgoing; (outgoing = g_async_queue_try_pop(router->outbox));
         outgoing_free(outgoing)) {
        zmq_send(router->socket, g_bytes_get_data(outgoing->route, NULL),
                 g_bytes_get_size(outgoing->route), ZMQ_SNDMORE | ZMQ_DONTWAIT);
        zmq_send(router->socket, outgoing->bytes->str, outgoing->bytes->len, ZMQ_DONTWAIT);
    }
}

static void deliver(Router *router, GBytes *route, zmq_msg_t *frame)
{
    g_auto(WireMessage) message = {0};
    Fault fault;
    if (wire_decode(zmq_msg_data(frame), zmq_msg_size(frame), &message, &fault)) {
        Sender sender = {route, zmq_msg_gets(frame, "User-Id")};
        router->handler.receive(router->handler.context, &sender, &message);
        return;
    }
    /* A worker of another version cannot read this either, and exits saying so. */
    fault_prefix(&fault, "refusing a worker");
    fault_log(&fault);
    json_auto_t *stop = json_pack("{s:s}", "type", "stop");
    router_send(router, route, wire_encode(stop));
}

/* The socket puts the sender's route before each message, which should be a single frame. */
static void receive_one(Router *router)
{
    zmq_msg_t frame;
    zmq_msg_init(&frame);
    if (zmq_msg_recv(&frame, router->socket, ZMQ_DONTWAIT) >= 0) {
        g_autoptr(GBytes) route = g_bytes_new(zmq_msg_data(&frame), zmq_msg_size(&frame));
        size_t frames = 0;
        while (zmq_msg_more(&frame) && zmq_msg_recv(&frame, router->socket, ZMQ_DONTWAIT) >= 0)
            frames++;
        if (frames == 1)
            deliver(router, route, &frame);
    }
    zmq_msg_close(&frame);
}

/* The frames of a request, by ZeroMQ's RFC 27. */
enum {
    ZAP_VERSION,
    ZAP_ID,
    ZAP_REALM,
    ZAP_ADDRESS,
    ZAP_ROUTE,
    ZAP_MECHANISM,
    ZAP_KEY,
    ZAP_FRAMES
};

static const char *const ZAP_STATUS[] = {
    [ADMIT_NOW] = "200",
    [ADMIT_LATER] = "300",
    [ADMIT_NEVER] = "400",
};

static void answer_zap(Router *router)
{
    char frames[ZAP_FRAMES][64] = {0};
    int sizes[ZAP_FRAMES] = {0}, more = true;
    for (int f = 0; more; f = MIN(f + 1, ZAP_KEY)) {
        sizes[f] = zmq_recv(router->zap, frames[f], sizeof frames[f] - 1, ZMQ_DONTWAIT);
        if (sizes[f] < 0)
            return;
        zmq_getsockopt(router->zap, ZMQ_RCVMORE, &more, &(size_t){sizeof more});
    }
    char key[WIRE_KEY_LENGTH + 1] = "";
    Admission admission = ADMIT_NEVER;
    if (g_str_equal(frames[ZAP_MECHANISM], "CURVE") && sizes[ZAP_KEY] == KEY_BYTES &&
        zmq_z85_encode(key, (const uint8_t *)frames[ZAP_KEY], KEY_BYTES))
        admission = router->handler.admits(router->handler.context, key, frames[ZAP_ADDRESS]);

    /* The key becomes the User-Id of every message on that connection. */
    const char *reply[] = {"1.0", frames[ZAP_ID], ZAP_STATUS[admission], "", key, ""};
    for (size_t f = 0; f < G_N_ELEMENTS(reply); f++)
        zmq_send(router->zap, reply[f], strlen(reply[f]),
                 f + 1 < G_N_ELEMENTS(reply) ? ZMQ_SNDMORE : 0);
}

static void *run(void *pointer)
{
    Router *router = pointer;
    int64_t next_tick = 0;
    while (!router->stopping) {
        zmq_pollitem_t items[] = {
            {.socket = router->socket, .events = ZMQ_POLLIN},
            {.socket = router->zap, .events = ZMQ_POLLIN},
            {.fd = router->wakeup, .events = ZMQ_POLLIN},
        };
        zmq_poll(items, G_N_ELEMENTS(items), TICK / G_TIME_SPAN_MILLISECOND);
        if (items[0].revents)
            receive_one(router);
        if (items[1].revents)
            answer_zap(router);
        if (g_get_monotonic_time() >= next_tick) {
            router->handler.tick(router->handler.context);
            next_tick = g_get_monotonic_time() + TICK;
        }
        eventfd_read(router->wakeup, &(eventfd_t){0});
        send_outgoing(router);
    }
    return NULL;
}

/* A socket's path is limited to about a hundred bytes. A longer one is reached through /proc. */
static char *endpoint_in(const char *directory, int directory_fd)
{
    if (strlen(directory) + sizeof "/" SOCKET_NAME <= sizeof(struct sockaddr_un){0}.sun_path)
        return g_strdup_printf("ipc://%s/" SOCKET_NAME, directory);
    return g_strdup_printf("ipc:///proc/%d/fd/%d/" SOCKET_NAME, getpid(), directory_fd);
}

Router *router_new(const char *directory, int directory_fd, const RouterHandler *handler,
                   Fault *fault)
{
    Router *router = g_new0(Router, 1);
    router->handler = *handler;
    router->endpoint = endpoint_in(directory, directory_fd);
    router->outbox = g_async_queue_new_full(outgoing_free);
    router->wakeup = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    router->context = zmq_ctx_new();
    router->socket = zmq_socket(router->context, ZMQ_ROUTER);
    router->zap = zmq_socket(router->context, ZMQ_REP);
    wire_configure(router->socket, 0);
    wire_configure(router->zap, 0);
    if (router->wakeup >= 0 && zmq_bind(router->zap, "inproc://zeromq.zap.01") == 0 &&
        zmq_bind(router->socket, router->endpoint) == 0)
        return router;
    fault_errno(fault, "cannot listen for workers on %s", router->endpoint);
    router_free(router);
    return NULL;
}

char *router_listen(Router *router, const char *endpoint, const char *secret_key, Fault *fault)
{
    /* These hold for later binds only, so the local socket stays as it is. */
    void *socket = router->socket;
    char bound[256];
    zmq_setsockopt(socket, ZMQ_IPV6, &(int){wire_is_ipv6(endpoint)}, sizeof(int));
    if (zmq_setsockopt(socket, ZMQ_CURVE_SERVER, &(int){1}, sizeof(int)) == 0 &&
        zmq_setsockopt(socket, ZMQ_CURVE_SECRETKEY, secret_key, WIRE_KEY_LENGTH + 1) == 0 &&
        zmq_setsockopt(socket, ZMQ_ZAP_DOMAIN, ZAP_DOMAIN, strlen(ZAP_DOMAIN)) == 0 &&
        zmq_setsockopt(socket, ZAP_ENFORCE_DOMAIN, &(int){1}, sizeof(int)) == 0 &&
        zmq_bind(socket, endpoint) == 0 &&
        zmq_getsockopt(socket, ZMQ_LAST_ENDPOINT, bound, &(size_t){sizeof bound}) == 0)
        return g_strdup(bound);
    fault_errno(fault, "cannot listen for workers on %s", endpoint);
    fault_advise(fault, "write it like tcp://0.0.0.0:8081, with an address of this host");
    return NULL;
}

void router_start(Router *router)
{
    router->thread = g_thread_new("router", run, router);
}

void router_free(Router *router)
{
    router->stopping = true;
    eventfd_write(router->wakeup, 1);
    g_clear_pointer(&router->thread, g_thread_join);
    zmq_close(router->socket);
    zmq_close(router->zap);
    zmq_ctx_term(router->context);
    close(router->wakeup);
    g_async_queue_unref(router->outbox);
    g_free(router->endpoint);
    g_free(router);
}

const char *router_endpoint(const Router *router)
{
    return router->endpoint;
}
