#include "server/http/http.h"

#include <string.h>

#include "server/http/connections.h"

#define IDLE_TIMEOUT_S 60U
/* It is cleared for each request, and half of it receives the body. */
#define CONNECTION_MEMORY ((size_t)64 << 10)

/* A reply can only be sent before the body or after it, and many clients read none until they have
 * sent everything. So a refused body is read and dropped, up to this much beyond its limit. */
#define DISCARD_BYTES (64 << 20)

struct Http {
    Site site;
    ConnectionTable *table;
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

static bool find_route(const Site *site, Request *request, Fault *fault)
{
    const char *method = request->method, *path = request->path;
    if (request->path_is_cut)
        return fault_set(fault, ERR_NOT_FOUND, "no path or name holds %%00");
    const char *sought = g_str_equal(method, "HEAD") ? "GET" : method;
    for (const Route *route = site->routes; route->path; route++)
        if (g_str_equal(route->method, sought) && path_matches(route->path, path, &request->id)) {
            request->route = route;
            return true;
        }

    g_autofree char *allowed = allowed_methods(site, path);
    if (!*allowed) {
        fault_set(fault, ERR_NOT_FOUND, "there is nothing at %.200s", path);
        return fault_advise(fault, "/openapi.yaml describes the API");
    }
    request->status = MHD_HTTP_METHOD_NOT_ALLOWED;
    return fault_set(fault, ERR_METHOD_NOT_ALLOWED, "this path takes %s, not %.20s", allowed,
                     method);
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

static bool admit(const Site *site, Request *request, Fault *fault)
{
    if (is_framed_twice(request))
        return fault_set(fault, ERR_AMBIGUOUS_LENGTH,
                         "give one Content-Length or one Transfer-Encoding");
    return site->authenticate(site->api, request, fault) && find_route(site, request, fault) &&
           site->authorize(site->api, request, fault) && query_check(request, fault) &&
           (!request->route->prepare || request->route->prepare(site->api, request, fault)) &&
           body_check_size(&request->body, declared_size(request), fault) &&
           site->claim(site->api, request, declared_size(request), fault);
}

static void drop_body(const Site *site, Request *request)
{
    body_clear(&request->body);
    site->release(site->api, request);
}

static enum MHD_Result respond(const Site *site, Request *request)
{
    if (!request->failed)
        request->failed = !site->answer(site->api, request, &request->fault);
    drop_body(site, request); /* before the client can begin its next upload */
    if (request->failed)
        reply_problem(request, &request->fault);

    if (request->status == MHD_HTTP_UNAUTHORIZED) {
        reply_header(request, MHD_HTTP_HEADER_WWW_AUTHENTICATE, "Bearer");
    } else if (request->status == MHD_HTTP_METHOD_NOT_ALLOWED) {
        g_autofree char *allowed = allowed_methods(site, request->path);
        reply_header(request, MHD_HTTP_HEADER_ALLOW, allowed);
    }
    reply_header(request, "X-Request-Id", request->trace);
    site->answered(site->api, request);
    return MHD_queue_response(request->connection, request->status, request->response);
}

static Connection *table_entry(struct MHD_Connection *connection)
{
    return MHD_get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;
}

static enum MHD_Result on_arrival(void *site, const struct sockaddr *address, socklen_t size)
{
    (void)address, (void)size;
    return ((const Site *)site)->has_room() ? MHD_YES : MHD_NO;
}

static void on_connection(void *table, struct MHD_Connection *connection, void **entry,
                          enum MHD_ConnectionNotificationCode event)
{
    if (event == MHD_CONNECTION_NOTIFY_CLOSED)
        connections_remove(table, *entry);
    else
        *entry = connections_add(
            table,
            MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd);
}

/* `target` is the path and query as they were sent. */
static void *request_new(void *unused, const char *target, struct MHD_Connection *connection)
{
    (void)unused;
    Request *request = g_new(Request, 1);
    *request = (Request){
        .connection = connection,
        .path_is_cut = target && g_strstr_len(target, strcspn(target, "?"), "%00"),
        .body = {.limit = JSON_MAX_BYTES,
                 .limit_name = "the limit for JSON",
                 .memory = g_string_new(NULL)},
    };
    g_snprintf(request->trace, sizeof request->trace, "%08x%08x", g_random_int(), g_random_int());
    return request;
}

static void request_free(void *context, struct MHD_Connection *connection, void **state,
                         enum MHD_RequestTerminationCode ending)
{
    (void)ending;
    const Site *site = context;
    connection_touch(table_entry(connection), NULL);
    Request *request = g_steal_pointer(state);
    if (!request)
        return;
    g_clear_pointer(&request->response, MHD_destroy_response);
    drop_body(site, request);
    site->forget(request);
    g_free(request->id);
    g_free(request->owner);
    g_free(request);
}

/* Replying before the body also closes the connection. */
static bool should_refuse_at_once(const Request *request)
{
    return request_header(request, MHD_HTTP_HEADER_EXPECT) || is_framed_twice(request) ||
           declared_size(request) > DISCARD_BYTES;
}

static bool receive(const Site *site, Request *request, const char *bytes, size_t size)
{
    if (!request->failed) {
        Fault *fault = &request->fault;
        request->failed = !body_append(&request->body, bytes, size, fault) ||
                          !site->claim(site->api, request, request->body.size, fault);
        if (request->failed) /* the rest may take long to arrive */
            drop_body(site, request);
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
    if (!request->method) {
        request->method = method;
        request->path = path;
        request->started_at = g_get_monotonic_time();
        request->failed = !admit(site, request, &request->fault);
        connection_touch(table_entry(connection), request->owner);
        if (!request->failed || !should_refuse_at_once(request))
            return MHD_YES;
    } else if (*size > 0) {
        connection_touch(table_entry(connection), request->owner);
        bool go_on = receive(site, request, bytes, *size);
        *size = 0;
        return go_on ? MHD_YES : MHD_NO;
    }
    return respond(site, request);
}

Http *http_start(int socket, const Site *site, const HttpOptions *options, Fault *fault)
{
    Http *http = g_new(Http, 1);
    http->site = *site;
    http->table = connections_new(options->max_connections);
    bool tls = options->tls_certificate != NULL;
    struct MHD_OptionItem settings[] = {
        {MHD_OPTION_LISTEN_SOCKET, socket, NULL},
        {MHD_OPTION_URI_LOG_CALLBACK, (intptr_t)request_new, NULL},
        {MHD_OPTION_NOTIFY_COMPLETED, (intptr_t)request_free, &http->site},
        {MHD_OPTION_NOTIFY_CONNECTION, (intptr_t)on_connection, http->table},
        /* Evicted connections take a moment to close. */
        {MHD_OPTION_CONNECTION_LIMIT, 2 * options->max_connections + 64, NULL},
        {MHD_OPTION_CONNECTION_TIMEOUT, IDLE_TIMEOUT_S, NULL},
        {MHD_OPTION_CONNECTION_MEMORY_LIMIT, CONNECTION_MEMORY, NULL},
        {tls ? MHD_OPTION_HTTPS_MEM_CERT : MHD_OPTION_END, 0, (void *)options->tls_certificate},
        {MHD_OPTION_HTTPS_MEM_KEY, 0, (void *)options->tls_key},
        {MHD_OPTION_HTTPS_PRIORITIES, 0, "NORMAL:-VERS-ALL:+VERS-TLS1.3:+VERS-TLS1.2"},
        {MHD_OPTION_END, 0, NULL},
    };
    unsigned flags = MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_THREAD_PER_CONNECTION | MHD_USE_ITC;
    http->daemon =
        MHD_start_daemon(flags | (tls ? MHD_USE_TLS : 0), 0, on_arrival, &http->site, on_request,
                         &http->site, MHD_OPTION_ARRAY, settings, MHD_OPTION_END);
    if (http->daemon)
        return http;
    if (tls)
        fault_set(fault, ERR_BAD_CERTIFICATE,
                  "cannot serve HTTPS: --tls-cert and --tls-key must be a matching pair in PEM");
    else
        fault_errno(fault, "cannot serve HTTP");
    http_stop(http);
    return NULL;
}

void http_stop(Http *http)
{
    g_clear_pointer(&http->daemon, MHD_stop_daemon);
    connections_free(http->table);
    g_free(http);
}
