/* One HTTP request, as its handler sees it. A handler runs on the connection's own thread, and may
 * block. It either replies, or returns false with a fault, which becomes a problem document. */
#pragma once

#include <glib.h>
#include <jansson.h>
#include <microhttpd.h>

#include "core/base/fault.h"

#define JSON_MAX_BYTES (1 << 20)
#define JSON_MAX_DEPTH 32

typedef struct Api Api;
typedef struct Request Request;
typedef struct RequestWork RequestWork;

typedef enum {
    ROLE_READ_ONLY,
    ROLE_USER,
    ROLE_ADMIN,
} Role;

typedef bool Handler(Api *api, Request *request, Fault *fault);

typedef struct {
    const char *method;
    const char *path;       /* "{id}" stands for one segment */
    Role role;              /* the least that it needs */
    const char *parameters; /* the query's, between spaces; any other is refused */
    Handler *answer;        /* runs after the body has arrived */
    Handler *prepare;       /* optional: runs before, and may change `body` */
} Route;

/* A body is kept in memory up to JSON_MAX_BYTES, and beyond that in a nameless file in
 * `directory`; or, with `feed`, is not kept at all. */
typedef struct {
    uint64_t limit;
    const char *limit_name;
    const char *directory;
    bool (*feed)(void *sink, const void *bytes, size_t size, Fault *fault);
    void *sink;
    GDestroyNotify free_sink;

    uint64_t size;
    GString *memory;
    FILE *file;
} Body;

struct Request {
    struct MHD_Connection *connection;
    const char *method;
    const char *path;
    bool path_is_cut; /* at a NUL, which was sent as %00 */
    const Route *route;
    char *id;    /* from the path; a name has been replaced by the id that it stands for */
    char *owner; /* NULL until a token has been accepted */
    Role role;
    char trace[17]; /* in the log and in X-Request-Id */
    int64_t started_at;
    Body body;

    /* These belong to the Site. */
    char *reference;   /* what the path had in place of `id` */
    bool stores_body;  /* so the body counts against its owner's quota */
    uint64_t claimed;  /* how much of that quota it holds */
    RequestWork *work; /* from when the route is known */

    struct MHD_Response *response;
    size_t reply_size; /* of a reply that is held whole in memory */
    unsigned status;   /* of the reply; set it before failing to overrule the fault's kind */
    bool failed;
    Fault fault;
};

/* query.c. A parameter that is absent leaves `value` as it was. */

const char *request_header(const Request *request, const char *name);
const char *query_text(const Request *request, const char *name);
MUST_CHECK bool query_flag(const Request *request, const char *name, bool *value, Fault *fault);
MUST_CHECK bool query_number(const Request *request, const char *name, double max, double *value,
                             Fault *fault);
MUST_CHECK bool query_count(const Request *request, const char *name, int64_t max, int64_t *value,
                            Fault *fault);
/* Refuses a parameter that is unknown to the route, repeated, or not text. */
MUST_CHECK bool query_check(const Request *request, Fault *fault);
/* Fails with "invalid_parameter": "NAME must be ...". */
G_GNUC_PRINTF(3, 4) bool query_refuse(Fault *fault, const char *name, const char *must_be, ...);

/* Whether the client has hung up on a request that has taken a while. */
bool request_abandoned(const Request *request);

/* media.c */

bool request_has_media_type(const Request *request, const char *type);
/* A parameter of a header such as "text/csv; charset=utf-8", without its quotes, for g_free(); or
 * NULL. The header may be NULL. */
char *header_parameter(const char *header, const char *name);
/* Whether the Accept header ranks `type` above `usual`: by quality, then by which it names more
 * exactly, and then by which it names first. */
bool request_prefers(const Request *request, const char *type, const char *usual);

/* body.c */

MUST_CHECK bool body_check_size(const Body *body, uint64_t size, Fault *fault);
MUST_CHECK bool body_append(Body *body, const void *bytes, size_t size, Fault *fault);
/* Reads it from its start. The body owns the stream. */
FILE *body_stream(Body *body, Fault *fault);
json_t *body_json(const Body *body, Fault *fault);
/* Frees what it holds. Its limit and size remain. */
void body_clear(Body *body);

/* reply.c. The first two take `content`, and return false if it is NULL: so a handler can end with
 * `return reply_json(request, MHD_HTTP_OK, something_that_may_fail(fault))`. */

bool reply_json(Request *request, unsigned status, json_t *content);
bool reply_bytes(Request *request, const char *media_type, GBytes *content);
/* With the Location of the item, which is a member of the route's collection. */
bool reply_item(Request *request, unsigned status, json_t *item);
bool reply_item_text(Request *request, unsigned status, const char *id, GBytes *text);

/* A reply's bytes, which are fetched only as fast as the client takes them. */
typedef struct {
    uint64_t size;
    /* The piece that follows the last one, and starts at `offset`. It is never empty. */
    GBytes *(*next)(void *source, uint64_t offset, Fault *fault);
    void *source;
    GDestroyNotify free_source;
} Stream;

/* Takes the source. Fails if the first piece does. If a later one does, the connection is closed
 * short of the Content-Length. */
MUST_CHECK bool reply_stream(Request *request, const char *media_type, Stream stream, Fault *fault);
bool reply_nothing(Request *request);
void reply_problem(Request *request, const Fault *fault);
/* After one of the above. */
void reply_header(Request *request, const char *name, const char *value);
