/* A worker's two connections to the server. Neither blocks. */
#pragma once

#include <zmq.h>

#include "core/wire/message.h"
#include "worker/options.h"

typedef enum {
    CONNECTION_OPENING,
    CONNECTION_UP,
    CONNECTION_DOWN,
} ConnectionState;

typedef struct {
    void *socket;
    void *events;
    ConnectionState state;
    bool ipv6;
    bool answered; /* at some time */
    int64_t attempted_at;
} Connection;

typedef struct {
    const WorkerOptions *options;
    void *context;
    Connection control;
    Connection bulk; /* datasets and models, so that no heartbeat waits behind one */
    bool warned;     /* that the server cannot be reached */
    int64_t health_due;
} Link;

/* Close the link after a failure too. */
MUST_CHECK bool link_open(Link *link, const WorkerOptions *options, Fault *fault);
void link_close(Link *link);

bool link_is_up(const Link *link);
/* Renews a connection that has ended, and keeps the log and the health file up to date. Call it
 * after any event, and once a second. Fails if the server has refused the key. */
MUST_CHECK bool link_check(Link *link, Fault *fault);

/* Part of a file. */
typedef struct {
    int file;
    uint64_t offset;
    size_t size;
} FilePart;

/* Returns false if the socket cannot take a message now. `payload` may be NULL. */
bool link_send(void *socket, const json_t *header, const FilePart *payload);

typedef struct {
    zmq_msg_t frame;
    WireMessage message; /* without a header if nothing has arrived */
} Arrival;

/* Clear the arrival whatever the outcome. */
MUST_CHECK bool link_receive(void *socket, Arrival *arrival, Fault *fault);
void arrival_clear(Arrival *arrival);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Arrival, arrival_clear)
