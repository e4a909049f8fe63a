/* A worker's two connections to the server. Both reconnect by themselves, and neither blocks. */
#pragma once

#include <zmq.h>

#include "core/wire/message.h"
#include "worker/options.h"

typedef struct {
    void *context;
    void *control;
    void *bulk;      /* datasets and models, so that no heartbeat waits behind one */
    void *events;    /* of the control connection */
    bool complained; /* that the server cannot be reached */
} Link;

/* Close the link after a failure too. */
MUST_CHECK bool link_open(Link *link, const WorkerOptions *options, Fault *fault);
void link_close(Link *link);

/* Logs what has become of the connection. Fails if the server has refused the key. */
MUST_CHECK bool link_check(Link *link, Fault *fault);

/* Part of a file. */
typedef struct {
    int file;
    uint64_t offset;
    size_t size;
} Payload;

/* Returns false if the socket cannot take a message now. `payload` may be NULL. */
bool link_send(void *socket, const json_t *header, const Payload *payload);

typedef struct {
    zmq_msg_t frame;
    WireMessage message; /* without a header if nothing has arrived */
} Arrival;

/* Clear the arrival whatever the outcome. */
MUST_CHECK bool link_receive(void *socket, Arrival *arrival, Fault *fault);
void arrival_clear(Arrival *arrival);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Arrival, arrival_clear)
