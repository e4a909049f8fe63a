/* JSON objects, one on a line, over the stream socket between an agent and its executor. */
#pragma once

#include "core/wire/message.h"

typedef struct {
    int socket;
    GString *received; /* bytes of messages that have not been returned yet */
    bool closed;       /* by the peer, or because it stopped making sense */
} Channel;

/* Takes the socket. */
Channel channel_open(int socket);
void channel_close(Channel *channel);

/* Takes the message. A failure closes the channel. */
void channel_send(Channel *channel, json_t *message);
/* NULL if the channel is closed or, without `wait`, if no whole message has arrived. */
json_t *channel_receive(Channel *channel, bool wait);

static inline bool message_is(const json_t *message, const char *type)
{
    return g_strcmp0(json_text(message, "type"), type) == 0;
}
