/* The handlers that are the same for every kind of stored item. */
#include "server/api/api.h"

#define DEFAULT_PAGE_SIZE 100
#define MAX_PAGE_SIZE 1000

static const char *const COLLECTIONS[] = {
    [ITEM_DATASET] = "/v1/datasets", [ITEM_JOB] = "/v1/jobs",
    [ITEM_MODEL] = "/v1/models",     [ITEM_ALIAS] = "/v1/aliases",
    [ITEM_TOKEN] = "/v1/tokens",     [ITEM_WORKER_KEY] = "/v1/worker-keys",
};

ItemKind route_item_kind(const Route *route)
{
    for (ItemKind kind = ITEM_NONE + 1; kind < G_N_ELEMENTS(COLLECTIONS); kind++)
        if (g_str_has_prefix(route->path, COLLECTIONS[kind]))
            return kind;
    return ITEM_NONE;
}

json_t *list_filters(const Request *request, json_t *filters)
{
    const char *wanted = query_text(request, "owner");
    const char *owner = request->role == ROLE_ADMIN ? wanted : request->owner;
    if (wanted && !g_str_equal(wanted, owner))
        owner = ""; /* nobody's */
    if (owner)
        json_object_set_new(filters, "owner", json_string(owner));
    const char *text = query_text(request, "q");
    if (text && *text)
        json_object_set_new(filters, "q", json_string(text));
    return filters;
}

bool read_page(const Request *request, Page *page, Fault *fault)
{
    *page = (Page){.size = DEFAULT_PAGE_SIZE};
    const char *token = query_text(request, "page_token");
    if (token && *token && !query_count(request, "page_token", INT64_MAX, &page->after, fault))
        return query_refuse(fault, "page_token", "a page's next_page_token");
    return query_count(request, "page_size", MAX_PAGE_SIZE, &page->size, fault);
}

/* The route says which of the filters a collection takes. */
bool items_list(Api *api, Request *request, Fault *fault)
{
    const char *sha256 = query_text(request, "sha256");
    if (sha256 && !g_regex_match_simple("^[[:xdigit:]]{64}$", sha256, 0, 0))
        return query_refuse(fault, "sha256", "64 hexadecimal digits");
    Page page;
    bool originals = false;
    if (!read_page(request, &page, fault) || !query_flag(request, "originals", &originals, fault))
        return false;
    g_autofree char *hash = sha256 ? g_ascii_strdown(sha256, -1) : NULL;
    json_t *filters = list_filters(request, json_pack("{s:s?, s:s?, s:o?}", "sha256", hash, "name",
                                                      query_text(request, "name"), "original",
                                                      originals ? json_true() : NULL));
    return reply_json(
        request, MHD_HTTP_OK,
        store_items(api->store, route_item_kind(request->route), filters, page, fault));
}

bool items_get(Api *api, Request *request, Fault *fault)
{
    return reply_json(request, MHD_HTTP_OK,
                      store_item(api->store, route_item_kind(request->route), request->id, fault));
}

bool items_delete(Api *api, Request *request, Fault *fault)
{
    return store_delete(api->store, route_item_kind(request->route), request->id, fault) &&
           reply_nothing(request);
}
