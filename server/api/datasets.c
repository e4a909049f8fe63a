#include "server/api/api.h"

#include "core/data/table.h"
#include "server/api/row_body.h"
#include "server/store/datasets.h"

typedef struct {
    RowBody rows;
    DatasetReader *reader; /* made for the first bytes, as a form's fields may come before them */
} Upload;

static void upload_free(void *pointer)
{
    Upload *upload = pointer;
    dataset_reader_free(upload->reader);
    row_body_clear(&upload->rows);
    g_free(upload);
}

static bool upload_take(void *pointer, const void *bytes, size_t size, Fault *fault)
{
    Upload *upload = pointer;
    if (json_object_get(upload->rows.fields, "from"))
        return query_refuse(fault, "from", "sent without a body");
    if (!upload->reader)
        upload->reader = dataset_reader_new(&upload->rows.options, fault);
    return upload->reader && dataset_reader_feed(upload->reader, bytes, size, fault);
}

static bool upload_feed(void *upload, const void *bytes, size_t size, Fault *fault)
{
    return row_body_feed(&((Upload *)upload)->rows, bytes, size, fault);
}

bool datasets_prepare(Api *api, Request *request, Fault *fault)
{
    Upload *upload = g_new0(Upload, 1);
    request->body.feed = upload_feed;
    request->body.free_sink = upload_free;
    request->body.sink = upload;
    return check_name(query_text(request, "name"), fault) &&
           row_body_init(&upload->rows, api, request, upload_take, upload, fault);
}

static Dataset *read_again(const Api *api, const Request *request, const RowBody *rows,
                           Fault *fault)
{
    g_autofree char *id = g_strdup(json_text(rows->fields, "from"));
    if (json_object_get(rows->fields, "format")) {
        query_refuse(fault, "from", "sent without a format");
        return NULL;
    }
    g_autoptr(Dataset) source = open_named_dataset(api, request, &id, "", fault);
    if (!source || !dataset_verify(source, fault))
        return NULL;
    return dataset_reread(source, &rows->options, fault);
}

static Dataset *take_dataset(const Api *api, const Request *request, Upload *upload, Fault *fault)
{
    if (json_object_get(upload->rows.fields, "from"))
        return read_again(api, request, &upload->rows, fault);
    return upload_take(upload, "", 0, fault) ? dataset_reader_finish(upload->reader, fault) : NULL;
}

bool datasets_create(Api *api, Request *request, Fault *fault)
{
    const Account account = account_of(api, request);
    Upload *upload = request->body.sink;
    if (!row_body_finish(&upload->rows, fault))
        return false;
    const char *name = json_text(upload->rows.fields, "name");
    g_autoptr(Dataset) dataset =
        check_name(name, fault) ? take_dataset(api, request, upload, fault) : NULL;
    if (!dataset)
        return row_body_explain(&upload->rows, fault);
    return reply_item(request, MHD_HTTP_CREATED,
                      store_add_dataset(api->store, &account, dataset, name, fault));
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
