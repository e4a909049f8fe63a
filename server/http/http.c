#include "server/http/http.h"

#include <string.h>

#include "core/wire/program.h"

#define MAX_CONNECTIONS 1000U
#define IDLE_TIMEOUT_S 60U
#define CONNECTION_MEMORY ((size_t)128 << 10) /* half of it receives the body */

/* A reply can only be sent before the body or after it, and many clients read none until they have
 * sent everything. So a refused body is read and dropped, up to this much beyond its limit. */
#define DISCARD_BYTES (64 << 20)

struct Http {
    Site site;
    struct MHD_Daemon *daemon;
};

/* If the path fits, sets `id`, which may be NULL, to the segment that stood for {id}. */
static bool path_matches(const char *pattern, const char *path, char **id)
{
    const char *mark = strstr(pattern, "{id}");
    if (!mark)
        return g_str_equal(pattern, path);
    size_t before = (size_t)(mark - pattern);
    if (strncmp(pattern, path, before) != 0)
        return false;
    size_t length = strcspn(path + before, "/");
    if (length == 0 || !g_str_equal(mark + strlen("{id}"), path + before + length))
        return false;
    if (id)
        *id = g_strndup(path + before, length);
    return true;
}

static char *allowed_methods(const Site *site, const char *path)
{
    GString *methods = g_string_new(NULL);
    for (const Route *route = site->routes; route->path; route++)
        if (path_matches(route->path, path, NULL))
            g_string_append_printf(methods, "%s%s", methods->len ? ", " : "", route->method);
    return g_string_free(methods, false);
}

static bool find_route(const Site *site, Request *request, const char *method, const char *path,
                       Fault *fault)
{
    const char *sought = g_str_equal(method, "HEAD") ? "GET" : method;
    for (const Route *route = site->routes; route->path; route++)
        if (g_str_equal(route->method, sought) && path_matches(route->path, path, &request->id)) {
            request->route = route;
            return true;
        }

    g_autofree char *allowed = allowed_methods(site, path);
    if (!*allowed) {
        fault_set(fault, FAULT_NOT_FOUND, "not_found", "there is nothing at %.200s", path);
        return fault_advise(fault, "/openapi.yaml describes the API");
    }
    request->status = MHD_HTTP_METHOD_NOT_ALLOWED;
    return fault_set(fault, FAULT_INVALID, "method_not_allowed", "this path takes %s, not %.20s",
                     allowed, method);
}

static enum MHD_Result count_framings(void *count, enum MHD_ValueKind kind, const char *name,
                                      const char *value)
{
    (void)kind, (void)value;
    *(int *)count += g_ascii_strcasecmp(name, MHD_HTTP_HEADER_CONTENT_LENGTH) == 0 ||
                     g_ascii_strcasecmp(name, MHD_HTTP_HEADER_TRANSFER_ENCODING) == 0;
    return MHD_YES;
}

/* A proxy might read such a request differently, and take part of it for another. */
static bool is_framed_twice(const Request *request)
{
    int count = 0;
    MHD_get_connection_values(request->connection, MHD_HEADER_KIND, count_framings, &count);
    return count > 1;
}

static uint64_t declared_size(const Request *request)
{
    const char *length = request_header(request, MHD_HTTP_HEADER_CONTENT_LENGTH);
    return length ? g_ascii_strtoull(length, NULL, 10) : 0;
}

static bool admit(const Site *site, Request *request, const char *method, const char *path,
                  Fault *fault)
{
    if (is_framed_twice(request))
        return fault_set(fault, FAULT_MALFORMED, "ambiguous_length",
                         "give one Content-Length or one Transfer-Encoding");
    return (!g_str_has_prefix(path, "/v1") || auth_check(&site->auth, request, fault)) &&
           find_route(site, request, method, path, fault) && query_check(request, fault) &&
           (!request->route->prepare || request->route->prepare(site->api, request, fault)) &&
           body_check_size(&request->body, declared_size(request), fault);
}

static enum MHD_Result respond(const Site *site, Request *request, const char *method,
                               const char *path)
{
    if (!request->failed)
        request->failed = !request->route->answer(site->api, request, &request->fault);
    if (request->failed)
        reply_problem(request, &request->fault);

    if (request->status == MHD_HTTP_UNAUTHORIZED) {
        reply_header(request, MHD_HTTP_HEADER_WWW_AUTHENTICATE, "Bearer");
    } else if (request->status == MHD_HTTP_METHOD_NOT_ALLOWED) {
        g_autofree char *allowed = allowed_methods(site, path);
        reply_header(request, MHD_HTTP_HEADER_ALLOW, allowed);
    } else if (request->status >= MHD_HTTP_INTERNAL_SERVER_ERROR) {
        fault_prefix(&request->fault, "%s %s", method, request->route->path);
        fault_log(&request->fault);
    }
    return MHD_queue_response(request->connection, request->status, request->response);
}

static Request *request_new(struct MHD_Connection *connection)
{
    Request *request = g_new(Request, 1);
    *request = (Request){
        .connection = connection,
        .started_at = g_get_monotonic_time(),
        .body = {.limit = JSON_MAX_BYTES,
                 .limit_name = "the limit for JSON",
                 .memory = g_string_new(NULL)},
    };
    return request;
}

static void request_free(void *unused, struct MHD_Connection *connection, void **state,
                         enum MHD_RequestTerminationCode ending)
{
    (void)unused, (void)connection, (void)ending;
    Request *request = g_steal_pointer(state);
    if (!request)
        return;
    g_clear_pointer(&request->response, MHD_destroy_response);
    body_clear(&request->body);
    g_free(request->id);
    g_free(request);
}

/* Replying before the body also closes the connection. */
static bool should_refuse_at_once(const Request *request)
{
    return request_header(request, MHD_HTTP_HEADER_EXPECT) || is_framed_twice(request) ||
           declared_size(request) > DISCARD_BYTES;
}

static bool receive(Request *request, const char *bytes, size_t size)
{
    if (!request->failed) {
        request->failed = !body_append(&request->body, bytes, size, &request->fault);
        return true;
    }
    request->body.size += size;
    return request->body.size <= request->body.limit + DISCARD_BYTES;
}

/* Called with the headers, with each piece of the body, and once more at its end. */
static enum MHD_Result on_request(void *context, struct MHD_Connection *connection,
                                  const char *path, const char *method, const char *version,
                                  const char *bytes, size_t *size, void **state)
{
    (void)version;
    const Site *site = context;
    Request *request = *state;
    if (!request) {
        request = *state = request_new(connection);
        request->failed = !admit(site, request, method, path, &request->fault);
        if (!request->failed || !should_refuse_at_once(request))
            return MHD_YES;
    } else if (*size > 0) {
        bool go_on = receive(request, bytes, *size);
        *size = 0;
        return go_on ? MHD_YES : MHD_NO;
    }
    return respond(site, request, method, path);
}

Http *http_start(int socket, const Site *site, Fault *fault)
{
    Http *http = g_new(Http, 1);
    http->site = *site;
    struct MHD_OptionItem options[] = {
        {MHD_OPTION_LISTEN_SOCKET, socket, NULL},
        {MHD_OPTION_NOTIFY_COMPLETED, (intptr_t)request_free, NULL},
        {MHD_OPTION_CONNECTION_LIMIT, MAX_CONNECTIONS, NULL},
        {MHD_OPTION_CONNECTION_TIMEOUT, IDLE_TIMEOUT_S, NULL},
        {MHD_OPTION_CONNECTION_MEMORY_LIMIT, CONNECTION_MEMORY, NULL},
        {MHD_OPTION_END, 0, NULL},
    };
    http->daemon = MHD_start_daemon(
        MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_THREAD_PER_CONNECTION | MHD_USE_ITC, 0, NULL, NULL,
        on_request, &http->site, MHD_OPTION_ARRAY, options, MHD_OPTION_END);
    if (http->daemon)
        return http;
    fault_errno(fault, "cannot serve HTTP");
    g_free(http);
    return NULL;
}

void http_stop(Http *http)
{
    MHD_stop_daemon(http->daemon);
    g_free(http);
}
