/* The ZeroMQ socket that workers connect to, and the thread that owns it. */
#pragma once

#include "core/wire/message.h"

typedef struct Router Router;

/* Both are called on the router's thread. */
typedef struct {
    void *context;
    void (*receive)(void *context, GBytes *route, const WireMessage *message);
    void (*tick)(void *context); /* several times a second */
} RouterHandler;

/* Listens on worker.sock in a directory, given by path and by a descriptor that stays open. */
Router *router_new(const char *directory, int directory_fd, const RouterHandler *handler,
                   Fault *fault);
void router_start(Router *router);
void router_free(Router *router);

/* What workers on this host connect to. */
const char *router_endpoint(const Router *router);

/* From any thread, in order, without waiting. It is lost if that connection has closed. */
void router_send(Router *router, GBytes *route, const json_t *header);
