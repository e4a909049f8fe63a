#include "server/api/api.h"

#include "server/store/datasets.h"

static bool feed_reader(void *reader, const void *bytes, size_t size, Fault *fault)
{
    return dataset_reader_feed(reader, bytes, size, fault);
}

bool datasets_prepare(Api *api, Request *request, Fault *fault)
{
    const Account account = account_of(api, request);
    DatasetOptions options;
    if (!check_name(request, fault) || !store_check_quota(api->store, &account, fault) ||
        !read_row_options(api, request, &options, fault))
        return false;
    request->body.feed = feed_reader;
    request->body.free_sink = (GDestroyNotify)dataset_reader_free;
    request->body.sink = dataset_reader_new(&options, fault);
    return request->body.sink != NULL;
}

bool datasets_create(Api *api, Request *request, Fault *fault)
{
    const Account account = account_of(api, request);
    g_autoptr(Dataset) dataset = dataset_reader_finish(request->body.sink, fault);
    return dataset && reply_item(request, MHD_HTTP_CREATED,
                                 store_add_dataset(api->store, &account, dataset,
                                                   query_text(request, "name"), fault));
}

bool datasets_list(Api *api, Request *request, Fault *fault)
{
    const char *sha256 = query_text(request, "sha256");
    if (sha256 && !g_regex_match_simple("^[[:xdigit:]]{64}$", sha256, 0, 0))
        return query_refuse(fault, "sha256", "64 hexadecimal digits");
    Page page;
    if (!read_page(request, &page, fault))
        return false;
    g_autofree char *hash = sha256 ? g_ascii_strdown(sha256, -1) : NULL;
    json_t *filters = own_items(
        request, json_pack("{s:s?, s:s?}", "sha256", hash, "name", query_text(request, "name")));
    return reply_json(request, MHD_HTTP_OK,
                      store_items(api->store, ITEM_DATASET, filters, page, fault));
}

bool datasets_get(Api *api, Request *request, Fault *fault)
{
    return reply_json(request, MHD_HTTP_OK,
                      store_item(api->store, ITEM_DATASET, request->id, fault));
}

bool datasets_delete(Api *api, Request *request, Fault *fault)
{
    return store_delete_dataset(api->store, request->id, fault) && reply_nothing(request);
}
