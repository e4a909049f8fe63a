#include "server/api/api.h"

#include <sodium.h>

#include "server/store/credentials.h"

#define SCHEME "Bearer "
#define FIRST_OWNER "admin"
#define OWNER_PATTERN "^[A-Za-z0-9][A-Za-z0-9._@-]{0,63}\\z"

const char *const ROLE_NAMES[] = {"read_only", "user", "admin", NULL};

Account account_of(const Api *api, const Request *request)
{
    const char *named = query_text(request, "owner");
    if (request->role == ROLE_ADMIN)
        return (Account){.owner = named ? named : request->owner, .sees_all = true};
    return (Account){request->owner, false, api->rules.storage_quota, api->rules.job_quota};
}

bool check_owner(const char *owner, Fault *fault)
{
    return g_regex_match_simple(OWNER_PATTERN, owner, 0, 0) ||
           fault_set(fault, ERR_INVALID_REQUEST,
                     "owner must be 1 to 64 letters, digits or . _ @ -");
}

bool check_acting_owner(Request *request, Fault *fault)
{
    const char *named = query_text(request, "owner");
    if (!named || g_str_equal(named, request->owner))
        return true;
    if (request->role == ROLE_ADMIN)
        return check_owner(named, fault);
    request->status = MHD_HTTP_FORBIDDEN;
    return fault_set(fault, ERR_FORBIDDEN, "only an admin may act for another owner");
}

static bool refuse_token(Request *request, const char *cause, Fault *fault)
{
    request->status = MHD_HTTP_UNAUTHORIZED;
    fault_set(fault, ERR_UNAUTHORIZED, "%s", cause);
    return fault_advise(fault, "send \"Authorization: Bearer TOKEN\"; the first token is the "
                               "server's SVMPOOL_TOKEN, or admin.token in its data directory");
}

static const char *bearer_token(const Request *request)
{
    const char *header = request_header(request, MHD_HTTP_HEADER_AUTHORIZATION);
    return header && g_ascii_strncasecmp(header, SCHEME, strlen(SCHEME)) == 0
               ? header + strlen(SCHEME)
               : NULL;
}

/* On a server that other hosts can reach, /metrics needs a user's token or a token of its own. */
static bool may_read_metrics(const Api *api, const char *bearer)
{
    g_autofree char *hash = bearer ? token_hash(bearer) : NULL;
    return !api->rules.exposed || (hash && g_strcmp0(hash, api->metrics_token_hash) == 0);
}

bool access_authenticate(Api *api, Request *request, Fault *fault)
{
    const char *bearer = bearer_token(request);
    if (g_str_equal(request->path, "/metrics") ? may_read_metrics(api, bearer)
                                               : !g_str_has_prefix(request->path, "/v1"))
        return true;
    if (!bearer)
        return refuse_token(request, "the request has no bearer token", fault);

    /* Only hashes are compared, so the time taken says nothing of any token. */
    g_autofree char *hash = token_hash(bearer);
    if (sodium_memcmp(hash, api->secrets.admin_token_hash, strlen(hash)) == 0) {
        request->owner = g_strdup(FIRST_OWNER);
        request->role = ROLE_ADMIN;
        return true;
    }
    json_auto_t *token = store_token_by_hash(api->store, hash, fault);
    if (!token)
        return false;
    if (json_is_null(token))
        return refuse_token(request, "the token is not valid", fault);
    request->owner = g_strdup(json_text(token, "owner"));
    for (Role role = ROLE_READ_ONLY; role <= ROLE_ADMIN; role++)
        if (g_str_equal(ROLE_NAMES[role], json_text(token, "role")))
            request->role = role;
    return true;
}

bool access_authorize(Api *api, Request *request, Fault *fault)
{
    const Route *route = request->route;
    if (request->role < route->role) {
        request->status = MHD_HTTP_FORBIDDEN;
        return fault_set(fault, ERR_FORBIDDEN, "this needs the role %s, not %s",
                         ROLE_NAMES[route->role], ROLE_NAMES[request->role]);
    }
    ItemKind kind = route_item_kind(route);
    if (!request->id || !item_has_owner(kind) || g_str_equal(route->method, "PUT"))
        return true;

    /* Another owner's item is refused exactly as one that does not exist. */
    const Account account = account_of(api, request);
    request->reference = g_steal_pointer(&request->id);
    request->id = store_find(api->store, kind, &account, request->reference,
                             g_str_equal(route->method, "DELETE"), fault);
    return request->id != NULL;
}
