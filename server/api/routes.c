#include "server/api/api.h"

#include "core/program/log.h"
#include "core/wire/table_options.h"
#include "server/store/space.h"
#include "server/work/limits.h"

#define PAGED "page_size page_token"

/* Every connection may hold so much outside the memory budget. */
#define SMALL_BODY_BYTES (16 << 10)
#define SMALL_REPLY_BYTES (64 << 10)
/* Bytes of memory for each byte of a body: text grows by doubling, and "{}," parses to 240. */
#define TEXT_GROWTH 2
#define JSON_GROWTH 80

static const Route ROUTES[] = {
    {"POST", "/v1/datasets", ROLE_USER, "format name from append_to" UPLOAD_TABLE_OPTIONS,
     datasets_create, datasets_prepare},
    {"GET", "/v1/datasets", ROLE_READ_ONLY, "sha256 name owner q originals " PAGED, items_list,
     NULL},
    {"GET", "/v1/datasets/{id}", ROLE_READ_ONLY, "", items_get, NULL},
    {"DELETE", "/v1/datasets/{id}", ROLE_USER, "", items_delete, NULL},
    {"GET", "/v1/datasets/{id}/sample", ROLE_READ_ONLY, "rows", datasets_sample, NULL},

    {"POST", "/v1/jobs", ROLE_USER, "dry_run wait owner", jobs_create, NULL},
    {"GET", "/v1/jobs", ROLE_READ_ONLY, "state dataset type owner q " PAGED, jobs_list, NULL},
    {"GET", "/v1/jobs/{id}", ROLE_READ_ONLY, "wait", jobs_get, NULL},
    {"DELETE", "/v1/jobs/{id}", ROLE_USER, "", items_delete, NULL},
    {"POST", "/v1/jobs/{id}/cancel", ROLE_USER, "", jobs_cancel, NULL},
    {"GET", "/v1/jobs/{id}/events", ROLE_READ_ONLY, PAGED, jobs_events, NULL},
    {"GET", "/v1/jobs/{id}/trials", ROLE_READ_ONLY, "format", jobs_trials, NULL},
    {"GET", "/v1/jobs/{id}/output", ROLE_READ_ONLY, "", jobs_output, NULL},

    {"POST", "/v1/models", ROLE_USER, "format name", models_import, models_prepare_import},
    {"GET", "/v1/models", ROLE_READ_ONLY, "name owner q " PAGED, items_list, NULL},
    {"GET", "/v1/models/{id}", ROLE_READ_ONLY, "", items_get, NULL},
    {"DELETE", "/v1/models/{id}", ROLE_USER, "", models_delete, NULL},
    {"POST", "/v1/models/{id}/predict", ROLE_READ_ONLY,
     "format probabilities decision_values threshold" PREDICT_TABLE_OPTIONS, predict_answer,
     predict_prepare},
    {"GET", "/v1/models/{id}/export", ROLE_READ_ONLY, "format", models_export, NULL},
    {"GET", "/v1/models/{id}/exports", ROLE_READ_ONLY, "", models_exports, NULL},
    {"GET", "/v1/models/{id}/support", ROLE_READ_ONLY, "", models_support, NULL},
    {"GET", "/v1/models/{id}/weights", ROLE_READ_ONLY, "machines", models_weights, NULL},

    {"GET", "/v1/aliases", ROLE_READ_ONLY, "name owner q " PAGED, items_list, NULL},
    {"GET", "/v1/aliases/{id}", ROLE_READ_ONLY, "", items_get, NULL},
    {"PUT", "/v1/aliases/{id}", ROLE_USER, "owner", aliases_set, NULL},
    {"DELETE", "/v1/aliases/{id}", ROLE_USER, "", items_delete, NULL},
    {"POST", "/v1/aliases/{id}/rollback", ROLE_USER, "", aliases_roll_back, NULL},

    {"GET", "/v1/workers", ROLE_READ_ONLY, PAGED, workers_list, NULL},
    {"GET", "/v1/workers/{id}", ROLE_READ_ONLY, "", workers_get, NULL},
    {"DELETE", "/v1/workers/{id}", ROLE_ADMIN, "", workers_delete, NULL},
    {"POST", "/v1/workers/{id}/drain", ROLE_ADMIN, "deadline", workers_drain, NULL},
    {"POST", "/v1/workers/{id}/resume", ROLE_ADMIN, "", workers_resume, NULL},

    {"GET", "/v1/parameters", ROLE_READ_ONLY, "", jobs_parameters, NULL},
    {"GET", "/v1/me", ROLE_READ_ONLY, "", tokens_me, NULL},
    {"POST", "/v1/tokens", ROLE_ADMIN, "", tokens_create, NULL},
    {"GET", "/v1/tokens", ROLE_ADMIN, PAGED, items_list, NULL},
    {"GET", "/v1/tokens/{id}", ROLE_ADMIN, "", items_get, NULL},
    {"DELETE", "/v1/tokens/{id}", ROLE_ADMIN, "", items_delete, NULL},
    {"POST", "/v1/worker-keys", ROLE_ADMIN, "", keys_create, NULL},
    {"GET", "/v1/worker-keys", ROLE_ADMIN, PAGED, items_list, NULL},
    {"GET", "/v1/worker-keys/{id}", ROLE_ADMIN, "", items_get, NULL},
    {"DELETE", "/v1/worker-keys/{id}", ROLE_ADMIN, "", keys_delete, NULL},

    {"GET", "/healthz", ROLE_READ_ONLY, "", site_health, NULL},
    {"GET", "/readyz", ROLE_READ_ONLY, "", site_readiness, NULL},
    {"GET", "/metrics", ROLE_READ_ONLY, "", metrics_get, NULL},
    {"GET", "/openapi.yaml", ROLE_READ_ONLY, "", site_openapi, NULL},
    {"GET", "/", ROLE_READ_ONLY, "", site_page, NULL},
    {"GET", "/assets/{id}", ROLE_READ_ONLY, "", site_asset, NULL},
    {"GET", "/assets/lib/{id}", ROLE_READ_ONLY, "", site_asset, NULL},
    {"GET", "/assets/parts/{id}", ROLE_READ_ONLY, "", site_asset, NULL},
    {"GET", "/assets/views/{id}", ROLE_READ_ONLY, "", site_asset, NULL},
    {0},
};

static bool admit(Api *api, Request *request, Fault *fault)
{
    Handler *handler = request->route->answer;
    request->stores_body = handler == datasets_create || handler == models_import;
    bool stores = request->stores_body || handler == jobs_create;
    request->work = work_new(api->pool, api->budget, request);
    if (!request->owner) {
        request->body.limit = SMALL_BODY_BYTES;
        request->body.limit_name = "the limit for a path that needs no token";
    }
    return access_authorize(api, request, fault) &&
           (!stores || store_check_space(api->store, fault));
}

static bool claim(Api *api, Request *request, uint64_t size, Fault *fault)
{
    const Body *body = &request->body;
    uint64_t growth = body->feed || body->directory ? TEXT_GROWTH : JSON_GROWTH;
    return quota_claim(api, request, size, fault) &&
           (size <= SMALL_BODY_BYTES ||
            work_hold(request->work, growth * MIN(size, JSON_MAX_BYTES), fault));
}

/* A reply is held for as long as the client takes over it. One without an owner is a built-in
 * file, which takes no memory. */
static uint64_t reply_memory(const Request *request)
{
    bool counts = request->owner && !request->failed && request->reply_size > SMALL_REPLY_BYTES;
    return counts ? request->reply_size : 0;
}

/* A GET is refused if there is no memory for its reply. A change, once made, is always reported. */
static bool answer(Api *api, Request *request, Fault *fault)
{
    bool reads_only = request->owner && g_str_equal(request->route->method, "GET");
    if ((reads_only && !work_take_turn_at(request->work, api->lookups, fault)) ||
        !request->route->answer(api, request, fault))
        return false;
    if (work_try_hold(request->work, reply_memory(request)) || !reads_only)
        return true;
    request->status = 0;
    return refuse_as_busy(fault);
}

static void release(Api *api, Request *request)
{
    quota_release(api, request);
    if (request->work)
        work_finish(request->work, reply_memory(request));
}

static void forget(Request *request)
{
    g_clear_pointer(&request->work, work_free);
    g_clear_pointer(&request->reference, g_free);
}

/* The log has changes and refusals. It gives the route rather than the address, and a fault's
 * message only if the fault is the server's, so that no secret or cell of data can reach it. */
static void answered(Api *api, const Request *request)
{
    char status[8];
    g_snprintf(status, sizeof status, "%u", request->status);
    metrics_count(api->metrics, COUNT_RESPONSES, status);

    const Route *route = request->route;
    if (!request->failed && (g_str_equal(route->method, "GET") || route->answer == predict_answer))
        return;
    bool ours = request->status >= MHD_HTTP_INTERNAL_SERVER_ERROR;
    g_autofree char *what =
        route ? g_strjoin(" ", route->method, route->path, NULL) : g_strdup("a request");
    double seconds = (double)(g_get_monotonic_time() - request->started_at) / G_TIME_SPAN_SECOND;
    log_entry(ours ? G_LOG_LEVEL_WARNING : G_LOG_LEVEL_MESSAGE, what,
              json_pack("{s:s, s:i, s:s*, s:s*, s:s*, s:o*, s:f}", "request_id", request->trace,
                        "status", request->status, "owner", request->owner, "id",
                        request->failed ? NULL : request->id, "code",
                        request->failed ? request->fault.code : NULL, "detail",
                        ours ? json_lenient_string(request->fault.message) : NULL, "seconds",
                        seconds));
}

Site api_site(Api *api)
{
    return (Site){
        .routes = ROUTES,
        .api = api,
        .authenticate = access_authenticate,
        .authorize = admit,
        .answer = answer,
        .answered = answered,
        .claim = claim,
        .release = release,
        .forget = forget,
        .has_room = address_space_has_room_for_connection,
    };
}
