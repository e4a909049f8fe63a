/* What needs no token: the dashboard's files, the API's description, and the probes. */
#include "server/api/api.h"

#include <string.h>

#include "server/support/embedded.h"

/* Only the server's own files, and no string that becomes markup or script. */
#define CONTENT_POLICY                                                                             \
    "default-src 'self'; object-src 'none'; base-uri 'none'; form-action 'none'; "                 \
    "frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"

static const struct {
    const char *ending;
    const char *media_type;
} WEB_TYPES[] = {
    {".html", "text/html; charset=utf-8"},
    {".js", "text/javascript; charset=utf-8"},
    {".css", "text/css; charset=utf-8"},
    {".svg", "image/svg+xml"},
};

static bool reply_web_file(Request *request, const char *name, Fault *fault)
{
    g_autofree char *path = g_strconcat("/server/web/", name, NULL);
    for (size_t t = 0; t < G_N_ELEMENTS(WEB_TYPES); t++)
        if (g_str_has_suffix(name, WEB_TYPES[t].ending) &&
            reply_bytes(request, WEB_TYPES[t].media_type, embedded_file(path))) {
            reply_header(request, "Content-Security-Policy", CONTENT_POLICY);
            return true;
        }
    return fault_set(fault, ERR_NOT_FOUND, "there is no asset \"%.100s\"", name);
}

bool site_page(Api *api, Request *request, Fault *fault)
{
    (void)api;
    return reply_web_file(request, "index.html", fault);
}

bool site_asset(Api *api, Request *request, Fault *fault)
{
    (void)api;
    return reply_web_file(request, request->path + strlen("/assets/"), fault);
}

bool site_openapi(Api *api, Request *request, Fault *fault)
{
    (void)api, (void)fault;
    return reply_bytes(request, "application/yaml", embedded_file("/schema/openapi.yaml"));
}

bool site_health(Api *api, Request *request, Fault *fault)
{
    (void)api, (void)fault;
    return reply_json(request, MHD_HTTP_OK,
                      json_pack("{s:s, s:s}", "status", "ok", "version", SVMPOOL_VERSION));
}

bool site_readiness(Api *api, Request *request, Fault *fault)
{
    if (store_check(api->store, fault))
        return site_health(api, request, fault);
    request->status = MHD_HTTP_SERVICE_UNAVAILABLE;
    return false;
}
