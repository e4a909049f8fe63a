#include "server/api/api.h"

#include "server/store/datasets.h"

static bool feed_reader(void *reader, const void *bytes, size_t size, Fault *fault)
{
    return dataset_reader_feed(reader, bytes, size, fault);
}

bool datasets_prepare(Api *api, Request *request, Fault *fault)
{
    DatasetOptions options;
    if (!check_name(request, fault) || !read_row_options(api, request, &options, fault))
        return false;
    request->body.feed = feed_reader;
    request->body.free_sink = (GDestroyNotify)dataset_reader_free;
    request->body.sink = dataset_reader_new(&options, fault);
    return request->body.sink != NULL;
}

bool datasets_create(Api *api, Request *request, Fault *fault)
{
    g_autoptr(Dataset) dataset = dataset_reader_finish(request->body.sink, fault);
    return dataset &&
           reply_item(request, MHD_HTTP_CREATED,
                      store_add_dataset(api->store, dataset, query_text(request, "name"), fault));
}

bool datasets_list(Api *api, Request *request, Fault *fault)
{
    const char *sha256 = query_text(request, "sha256");
    if (sha256 && !g_regex_match_simple("^[[:xdigit:]]{64}$", sha256, 0, 0))
        return query_refuse(fault, "sha256", "64 hexadecimal digits");
    Page page;
    return read_page(request, &page, fault) &&
           reply_json(request, MHD_HTTP_OK, store_datasets(api->store, sha256, page, fault));
}

bool datasets_get(Api *api, Request *request, Fault *fault)
{
    return reply_json(request, MHD_HTTP_OK, store_dataset(api->store, request->id, fault));
}

bool datasets_delete(Api *api, Request *request, Fault *fault)
{
    return store_delete_dataset(api->store, request->id, fault) && reply_nothing(request);
}
