#include "server/queue/router.h"

#include <stdatomic.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/un.h>
#include <unistd.h>
#include <zmq.h>

#include "core/wire/program.h"

#define SOCKET_NAME "worker.sock"
#define TICK (200 * G_TIME_SPAN_MILLISECOND)

typedef struct {
    GBytes *route;
    GString *bytes;
} Letter;

struct Router {
    RouterHandler handler;
    char *endpoint;
    void *context;
    void *socket;
    GAsyncQueue *outbox; /* of Letter */
    int bell;            /* rung for each letter, and to stop */
    GThread *thread;
    atomic_bool stopping;
};

static void letter_free(void *pointer)
{
    Letter *letter = pointer;
    g_bytes_unref(letter->route);
    g_string_free(letter->bytes, true);
    g_free(letter);
}

void router_send(Router *router, GBytes *route, const json_t *header)
{
    Letter letter = {g_bytes_ref(route), wire_encode(header)};
    g_async_queue_push(router->outbox, g_memdup2(&letter, sizeof letter));
    eventfd_write(router->bell, 1);
}

static void send_letters(Router *router)
{
    for (Letter *letter; (letter = g_async_queue_try_pop(router->outbox)); letter_free(letter)) {
        zmq_send(router->socket, g_bytes_get_data(letter->route, NULL),
                 g_bytes_get_size(letter->route), ZMQ_SNDMORE | ZMQ_DONTWAIT);
        zmq_send(router->socket, letter->bytes->str, letter->bytes->len, ZMQ_DONTWAIT);
    }
}

static void deliver(Router *router, GBytes *route, zmq_msg_t *frame)
{
    g_auto(WireMessage) message = {0};
    Fault fault;
    if (wire_decode(zmq_msg_data(frame), zmq_msg_size(frame), &message, &fault)) {
        router->handler.receive(router->handler.context, route, &message);
        return;
    }
    /* A worker of another version cannot read this either, and exits saying so. */
    fault_prefix(&fault, "refusing a worker");
    fault_log(&fault);
    json_auto_t *stop = json_pack("{s:s}", "type", "stop");
    router_send(router, route, stop);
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

static void *run(void *pointer)
{
    Router *router = pointer;
    int64_t next_tick = 0;
    while (!router->stopping) {
        zmq_pollitem_t items[] = {
            {.socket = router->socket, .events = ZMQ_POLLIN},
            {.fd = router->bell, .events = ZMQ_POLLIN},
        };
        zmq_poll(items, G_N_ELEMENTS(items), TICK / G_TIME_SPAN_MILLISECOND);
        if (items[0].revents)
            receive_one(router);
        if (g_get_monotonic_time() >= next_tick) {
            router->handler.tick(router->handler.context);
            next_tick = g_get_monotonic_time() + TICK;
        }
        eventfd_read(router->bell, &(eventfd_t){0});
        send_letters(router);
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
    router->outbox = g_async_queue_new_full(letter_free);
    router->bell = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    router->context = zmq_ctx_new();
    router->socket = zmq_socket(router->context, ZMQ_ROUTER);
    zmq_setsockopt(router->socket, ZMQ_LINGER, &(int){0}, sizeof(int));
    zmq_setsockopt(router->socket, ZMQ_MAXMSGSIZE, &(int64_t){WIRE_MAX_BYTES}, sizeof(int64_t));
    if (router->bell >= 0 && zmq_bind(router->socket, router->endpoint) == 0)
        return router;
    fault_errno(fault, "cannot listen for workers on %s", router->endpoint);
    router_free(router);
    return NULL;
}

void router_start(Router *router)
{
    router->thread = g_thread_new("router", run, router);
}

void router_free(Router *router)
{
    router->stopping = true;
    eventfd_write(router->bell, 1);
    g_clear_pointer(&router->thread, g_thread_join);
    zmq_close(router->socket);
    zmq_ctx_term(router->context);
    close(router->bell);
    g_async_queue_unref(router->outbox);
    g_free(router->endpoint);
    g_free(router);
}

const char *router_endpoint(const Router *router)
{
    return router->endpoint;
}
