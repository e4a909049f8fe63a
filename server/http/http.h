/* The HTTP server: a thread for each connection, and a table of routes. */
#pragma once

#include "server/http/request.h"

typedef struct Http Http;

typedef struct {
    const Route *routes; /* ending in {0} */
    Api *api;
    Handler *authenticate; /* before the route is found */
    Handler *authorize;    /* after */
    Handler *answer;       /* calls the route's */
    void (*answered)(Api *api, const Request *request);
    /* Whether the body may take this size: asked for the declared one, and as it grows. */
    bool (*claim)(Api *api, Request *request, uint64_t size, Fault *fault);
    void (*release)(Api *api, Request *request); /* ends the claim, if there is one */
    void (*forget)(Request *request); /* once the reply has been sent, or never will be */
    bool (*has_room)(void);           /* for another connection */
} Site;

typedef struct {
    unsigned max_connections;
    const char *tls_certificate; /* PEM text, as is the key; or NULL */
    const char *tls_key;
} HttpOptions;

/* Opens a listening socket on "HOST:PORT", where port 0 means any. Returns -1 on failure. */
int http_listen(const char *address, Fault *fault);
/* Whether other hosts could reach a socket that listens there. */
bool http_is_exposed(const char *address);
/* "SCHEME://HOST:PORT" of a listening socket, for g_free(). */
char *http_url(int socket, const char *scheme);

/* Takes the socket. */
Http *http_start(int socket, const Site *site, const HttpOptions *options, Fault *fault);
/* Waits for the handlers that are running. */
void http_stop(Http *http);
