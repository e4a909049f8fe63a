#include "server/api/api.h"

#include "core/data/append.h"
#include "core/data/table.h"
#include "server/api/row_body.h"
#include "server/store/datasets.h"

typedef struct {
    RowBody rows;     /* first, so that one pointer serves for both */
    char *earlier_id; /* these two if it is appended */
    Dataset *earlier;
} Upload;

static void upload_free(void *pointer)
{
    Upload *upload = pointer;
    row_body_clear(&upload->rows);
    dataset_free(upload->earlier);
    g_free(upload->earlier_id);
    g_free(upload);
}

static bool upload_take(RowBody *rows, const void *bytes, size_t size, Fault *fault)
{
    if (json_object_get(rows->fields, "from"))
        return query_refuse(fault, "from", "sent without a body");
    return row_body_read(rows, bytes, size, fault);
}

/* Even an admin appends only to a dataset of their own, since its owner could no longer free it. */
static bool check_own(const Api *api, const Request *request, const char *id, Fault *fault)
{
    json_auto_t *document = store_item(api->store, ITEM_DATASET, id, fault);
    return document && (g_str_equal(json_text(document, "owner"), request->owner) ||
                        fault_set(fault, ERR_CANNOT_APPEND, "the dataset is another owner's"));
}

static bool open_earlier(const Api *api, const Request *request, Upload *upload, Fault *fault)
{
    upload->earlier_id = g_strdup(query_text(request, "append_to"));
    upload->rows.options.will_publish = !upload->earlier_id;
    if (!upload->earlier_id)
        return true;
    if (query_text(request, "from"))
        return query_refuse(fault, "from", "sent without append_to");
    upload->earlier = open_named_dataset(api, request, &upload->earlier_id, "", fault);
    work_end_turn(request->work);
    if (!upload->earlier || !check_own(api, request, upload->earlier_id, fault))
        return false;
    DatasetOptions *options = &upload->rows.options;
    options->earlier = upload->earlier;
    if (!query_text(request, "format") && upload->earlier->format == DATASET_EDGES)
        options->format = DATASET_EDGES; /* which is never guessed */
    return true;
}

bool datasets_prepare(Api *api, Request *request, Fault *fault)
{
    Upload *upload = g_new0(Upload, 1);
    request->body.free_sink = upload_free;
    request->body.sink = upload;
    return check_name(query_text(request, "name"), fault) &&
           row_body_init(&upload->rows, api, request, upload_take, fault) &&
           open_earlier(api, request, upload, fault);
}

/* Replaces `from`, which may be a name, with the id. */
static Dataset *read_again(const Api *api, const Request *request, RowBody *rows, char **from,
                           Fault *fault)
{
    if (json_object_get(rows->fields, "format")) {
        query_refuse(fault, "from", "sent without a format");
        return NULL;
    }
    if (!find_named(api, request, ITEM_DATASET, from, "", fault))
        return NULL;
    g_autoptr(Dataset) source = open_dataset_rows(api, request, *from, fault);
    return source ? row_body_reread(rows, source, fault) : NULL;
}

static Dataset *append(const Api *api, const Request *request, const Upload *upload,
                       const Dataset *piece, Fault *fault)
{
    DatasetOptions options = scratch_options(api, request);
    options.earlier = upload->earlier;
    g_autofree char *earlier = store_dataset_path(api->store, upload->earlier_id, fault);
    Dataset *outline = earlier && work_hold(request->work, READER_MEMORY, fault)
                           ? dataset_append(earlier, piece, &options, fault)
                           : NULL;
    if (!outline)
        blame_server_for_damage(fault);
    return outline;
}

bool datasets_create(Api *api, Request *request, Fault *fault)
{
    const Account account = account_of(api, request);
    Upload *upload = request->body.sink;
    RowBody *rows = &upload->rows;
    if (!row_body_finish(rows, fault))
        return false;
    const char *name = json_text(rows->fields, "name");
    if (!check_name(name, fault))
        return false;
    g_autofree char *from = g_strdup(json_text(rows->fields, "from"));
    g_autoptr(Dataset) dataset =
        from ? read_again(api, request, rows, &from, fault) : row_body_dataset(rows, fault);
    if (!dataset)
        return row_body_explain(rows, fault);
    g_autoptr(Dataset) stored =
        upload->earlier ? append(api, request, upload, dataset, fault) : g_steal_pointer(&dataset);
    work_end_turn(request->work);
    DatasetOrigin origin = {name, from, upload->earlier_id};
    return stored && reply_item(request, MHD_HTTP_CREATED,
                                store_add_dataset(api->store, &account, stored, origin, fault));
}
