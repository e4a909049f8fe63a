/* The ZeroMQ socket that workers connect to, and the thread that owns it. */
#pragma once

#include "core/wire/message.h"

typedef struct Router Router;

typedef struct {
    GBytes *route;   /* of the connection */
    const char *key; /* the public one that it proved over TCP; NULL on the local socket */
} Sender;

typedef enum {
    ADMIT_NOW,
    ADMIT_LATER, /* the key could not be checked: the worker connects again */
    ADMIT_NEVER,
} Admission;

/* All are called on the router's thread. */
typedef struct {
    void *context;
    Admission (*admits)(void *context, const char *key, const char *address);
    void (*receive)(void *context, const Sender *sender, const WireMessage *message);
    void (*tick)(void *context); /* several times a second */
} RouterHandler;

/* Listens on worker.sock in a directory, given by path and by a descriptor that stays open. */
Router *router_new(const char *directory, int directory_fd, const RouterHandler *handler,
                   Fault *fault);
/* Before the start: also listens on "tcp://ADDRESS:PORT", under CURVE. Returns the endpoint with
 * its actual port, for g_free(). */
char *router_listen(Router *router, const char *endpoint, const char *secret_key, Fault *fault);
void router_start(Router *router);
void router_free(Router *router);

/* What workers on this host connect to. */
const char *router_endpoint(const Router *router);

/* From any thread, in order, without waiting. Takes the bytes, which start as wire_encode() makes
 * them. They are lost if that connection has closed. */
void router_send(Router *router, GBytes *route, GString *bytes);
