#pragma once

#include <zmq.h>

#include "core/wire/message.h"

/* Sets what every socket of the protocol needs. A connection whose peer has vanished is closed
 * after about half a minute, and a worker then makes a new one. */
static inline void wire_configure(void *socket, int linger_ms)
{
    static const int SETTINGS[][2] = {
        {ZMQ_TCP_KEEPALIVE, 1}, {ZMQ_TCP_KEEPALIVE_IDLE, 15}, {ZMQ_TCP_KEEPALIVE_INTVL, 5},
        {ZMQ_TCP_MAXRT, 30000}, {ZMQ_CONNECT_TIMEOUT, 5000},  {ZMQ_HANDSHAKE_IVL, 10000},
    };
    for (size_t s = 0; s < G_N_ELEMENTS(SETTINGS); s++)
        zmq_setsockopt(socket, SETTINGS[s][0], &SETTINGS[s][1], sizeof(int));
    zmq_setsockopt(socket, ZMQ_LINGER, &linger_ms, sizeof linger_ms);
    zmq_setsockopt(socket, ZMQ_MAXMSGSIZE, &(int64_t){WIRE_MAX_BYTES}, sizeof(int64_t));
}

/* An IPv6 address stands in brackets. */
static inline bool wire_is_ipv6(const char *endpoint)
{
    return strchr(endpoint, '[') != NULL;
}
