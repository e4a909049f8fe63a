#include "server/api/api.h"

#include "core/data/table.h"
#include "server/api/row_body.h"
#include "server/store/datasets.h"

static void upload_free(void *rows)
{
    row_body_clear(rows);
    g_free(rows);
}

static bool upload_take(RowBody *rows, const void *bytes, size_t size, Fault *fault)
{
    if (json_object_get(rows->fields, "from"))
        return query_refuse(fault, "from", "sent without a body");
    return row_body_read(rows, bytes, size, fault);
}

bool datasets_prepare(Api *api, Request *request, Fault *fault)
{
    RowBody *rows = g_new0(RowBody, 1);
    request->body.free_sink = upload_free;
    request->body.sink = rows;
    return check_name(query_text(request, "name"), fault) &&
           row_body_init(rows, api, request, upload_take, fault);
}

/* Replaces `from`, which may be a name, with the id. */
static Dataset *read_again(const Api *api, const Request *request, RowBody *rows, char **from,
                           Fault *fault)
{
    if (json_object_get(rows->fields, "format")) {
        query_refuse(fault, "from", "sent without a format");
        return NULL;
    }
    g_autoptr(Dataset) source = open_named_dataset(api, request, from, "", fault);
    if (!source || !verify_dataset(request, source, fault))
        return NULL;
    return row_body_reread(rows, source, fault);
}

bool datasets_create(Api *api, Request *request, Fault *fault)
{
    const Account account = account_of(api, request);
    RowBody *rows = request->body.sink;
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
    work_end_turn(request->work);
    return reply_item(request, MHD_HTTP_CREATED,
                      store_add_dataset(api->store, &account, dataset, name, from, fault));
}
