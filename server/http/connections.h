/* Keeps slow or idle clients from taking every connection. Connections are grouped by the owner
 * whom they are serving, and those that are between requests or have shown no token form one more
 * group. At the limit, the least recently active connection of the largest group is closed. */
#pragma once

#include <glib.h>

typedef struct ConnectionTable ConnectionTable;
typedef struct Connection Connection;

ConnectionTable *connections_new(unsigned capacity);
void connections_free(ConnectionTable *table);

Connection *connections_add(ConnectionTable *table, int socket);
/* Call it before the socket is closed. */
void connections_remove(ConnectionTable *table, Connection *entry);
/* The connection is active now, for this owner or for none. */
void connection_touch(Connection *entry, const char *owner);
