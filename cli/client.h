/* HTTP requests to the server at SVMPOOL_URL, with SVMPOOL_TOKEN, over one connection. A refusal
 * becomes a Fault with the server's code, message and advice. */
#pragma once

#include "core/wire/values.h"

#define DEFAULT_URL "http://127.0.0.1:8080"

typedef struct Client Client;

Client *client_new(Fault *fault);
void client_free(Client *client);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Client, client_free)

/* How long the server may be silent before a request, or the wait for a job, is given up. It is
 * SVMPOOL_TIMEOUT, in microseconds. A server that is working on a request is not silent. */
int64_t client_timeout(const Client *client);
/* Cuts that to two seconds, once the program is told to stop. A signal handler may call it. */
void client_shorten_timeout(void);

typedef struct {
    const char *method; /* NULL: POST with a body, else GET */
    const char *path;   /* with any query */
    const json_t *json; /* the body, or else... */
    const char *file;   /* ...a file or pipe, where "-" is standard input; or neither */
    bool csv;           /* ask for the answer as CSV */
} Request;

GBytes *client_fetch(Client *client, Request request, Fault *fault);
/* An empty answer gives {}. */
json_t *client_call(Client *client, Request request, Fault *fault);

/* A header of the last answer that holds JSON, or NULL. */
json_t *client_header_json(Client *client, const char *name);

/* The template with its one %s replaced by the text, escaped for a URL. For g_free(). */
char *path_with(const char *template, const char *text);

/* Fills in a fault from the API's {code, detail, advice}. Returns false. */
bool fault_from_problem(Fault *fault, FaultKind kind, const json_t *problem);
