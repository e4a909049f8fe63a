/* A worker's two connections to the server. Both reconnect by themselves, and neither blocks. */
#pragma once

#include <zmq.h>

#include "core/wire/message.h"

typedef struct {
    void *context;
    void *control;
    void *bulk; /* models, so that no heartbeat waits behind one */
} Link;

/* Close the link after a failure too. */
MUST_CHECK bool link_open(Link *link, const char *endpoint, Fault *fault);
void link_close(Link *link);

/* Part of a file. */
typedef struct {
    int file;
    uint64_t offset;
    size_t size;
} Payload;

/* Returns false if the socket cannot take a message now. `payload` may be NULL. */
bool link_send(void *socket, const json_t *header, const Payload *payload);

/* Leaves message->header NULL if nothing has arrived. No message to a worker has a payload. */
MUST_CHECK bool link_receive(void *socket, WireMessage *message, Fault *fault);
