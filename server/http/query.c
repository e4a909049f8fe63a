#include "server/http/request.h"

#include <inttypes.h>
#include <poll.h>
#include <string.h>

#include "core/base/number.h"

const char *request_header(const Request *request, const char *name)
{
    return MHD_lookup_connection_value(request->connection, MHD_HEADER_KIND, name);
}

const char *query_text(const Request *request, const char *name)
{
    const char *value = NULL;
    if (!MHD_lookup_connection_value_n(request->connection, MHD_GET_ARGUMENT_KIND, name,
                                       strlen(name), &value, NULL))
        return NULL;
    return value ? value : "";
}

bool query_refuse(Fault *fault, const char *name, const char *must_be, ...)
{
    va_list arguments;
    va_start(arguments, must_be);
    g_autofree char *rule = g_strdup_vprintf(must_be, arguments);
    va_end(arguments);
    return fault_set(fault, ERR_INVALID_QUERY, "%s must be %s", name, rule);
}

bool query_flag(const Request *request, const char *name, bool *value, Fault *fault)
{
    const char *text = query_text(request, name);
    if (!text)
        return true;
    *value = !*text || g_ascii_strcasecmp(text, "true") == 0 || g_str_equal(text, "1");
    return *value || g_ascii_strcasecmp(text, "false") == 0 || g_str_equal(text, "0") ||
           query_refuse(fault, name, "true or false");
}

bool query_number(const Request *request, const char *name, double max, double *value, Fault *fault)
{
    const char *text = query_text(request, name);
    return !text ||
           (number_parse(text, text + strlen(text), value) && *value >= 0 && *value <= max) ||
           query_refuse(fault, name, "a number from 0 to %g", max);
}

bool query_count(const Request *request, const char *name, int64_t max, int64_t *value,
                 Fault *fault)
{
    const char *text = query_text(request, name);
    return !text || g_ascii_string_to_signed(text, 10, 1, max, value, NULL) ||
           query_refuse(fault, name, "a whole number from 1 to %" PRId64, max);
}

typedef struct {
    const char *allowed;
    GStrv unseen;
    Fault *fault;
    bool ok;
} QueryCheck;

static bool check_parameter(QueryCheck *check, const char *name, size_t name_size,
                            const char *value, size_t size)
{
    if (value && !g_utf8_validate_len(value, size, NULL))
        return query_refuse(check->fault, name, "UTF-8 text");
    for (char **unseen = check->unseen; *unseen; unseen++)
        if (strlen(name) == name_size && g_str_equal(*unseen, name)) {
            **unseen = '\0';
            return true;
        }
    fault_set(check->fault, ERR_UNKNOWN_QUERY,
              "the query parameter \"%.60s\" is unknown here, or repeated", name);
    return fault_advise(check->fault, "this request takes: %s",
                        *check->allowed ? check->allowed : "none");
}

static enum MHD_Result check_each(void *context, enum MHD_ValueKind kind, const char *name,
                                  size_t name_size, const char *value, size_t value_size)
{
    (void)kind;
    QueryCheck *check = context;
    bool stray_ampersand = name_size == 0 && !value;
    check->ok = stray_ampersand || check_parameter(check, name, name_size, value, value_size);
    return check->ok ? MHD_YES : MHD_NO;
}

bool query_check(const Request *request, Fault *fault)
{
    g_auto(GStrv) unseen = g_strsplit(request->route->parameters, " ", -1);
    QueryCheck check = {request->route->parameters, unseen, fault, true};
    MHD_get_connection_values_n(request->connection, MHD_GET_ARGUMENT_KIND, check_each, &check);
    return check.ok;
}

bool request_abandoned(const Request *request)
{
    /* Some clients close their sending half and still want a quick answer. */
    if (g_get_monotonic_time() - request->started_at < G_TIME_SPAN_SECOND)
        return false;
    struct pollfd socket = {
        .fd = MHD_get_connection_info(request->connection, MHD_CONNECTION_INFO_CONNECTION_FD)
                  ->connect_fd,
        .events = POLLRDHUP,
    };
    return poll(&socket, 1, 0) > 0;
}
