/* Keeps slow or idle clients from taking every connection. When there are too many, the largest
 * party loses its least recently active one. A party is the connections that are serving one
 * owner; all that are between requests, or have shown no token, form one more. */
#pragma once

#include <glib.h>

typedef struct Crowd Crowd;
typedef struct Guest Guest;

Crowd *crowd_new(unsigned capacity);
void crowd_free(Crowd *crowd);

Guest *crowd_enter(Crowd *crowd, int socket);
/* Call it before the socket is closed. */
void crowd_leave(Crowd *crowd, Guest *guest);
/* The connection is active now, for this owner or for none. */
void guest_note(Guest *guest, const char *owner);
