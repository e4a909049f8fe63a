/* The HTTP server: a thread for each connection, and a table of routes. */
#pragma once

#include "server/http/auth.h"

typedef struct Http Http;

typedef struct {
    const Route *routes; /* ending in {0}. Everything under /v1 needs a token */
    Api *api;
    Auth auth;
} Site;

/* Opens a listening socket on "HOST:PORT", where port 0 means any. Returns -1 on failure. */
int http_listen(const char *address, Fault *fault);
/* "http://HOST:PORT" of a listening socket, for g_free(). */
char *http_url(int socket);

/* Takes the socket. */
Http *http_start(int socket, const Site *site, Fault *fault);
/* Waits for the handlers that are running. */
void http_stop(Http *http);
