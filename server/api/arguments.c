#include "server/api/api.h"

#include "core/data/append.h"
#include "server/api/row_body.h"
#include "server/store/datasets.h"
#include "server/work/verify.h"

#define MAX_NAME_LENGTH 255

bool check_name(const char *name, Fault *fault)
{
    return !name || g_utf8_strlen(name, -1) <= MAX_NAME_LENGTH ||
           query_refuse(fault, "name", "%d characters at most", MAX_NAME_LENGTH);
}

bool check_raw_body(Request *request, Fault *fault)
{
    if (!request_has_media_type(request, "multipart/form-data"))
        return true;
    request->status = MHD_HTTP_UNSUPPORTED_MEDIA_TYPE;
    fault_set(fault, ERR_MULTIPART_UNSUPPORTED, "the body is a multipart form");
    return fault_advise(fault, "send the file itself: curl --data-binary @FILE");
}

bool find_named(const Api *api, const Request *request, ItemKind kind, char **reference,
                const char *pointer, Fault *fault)
{
    const Account account = account_of(api, request);
    char *id = store_find(api->store, kind, &account, *reference, false, fault);
    if (!id) {
        g_strlcpy(fault->pointer, pointer, sizeof fault->pointer);
        return false;
    }
    g_free(*reference);
    *reference = id;
    return true;
}

bool blame_server_for_damage(Fault *fault)
{
    if (fault->error != ERR_DATASET_CORRUPT)
        return false;
    fault->kind = FAULT_INTERNAL;
    return fault_advise(fault, "upload the dataset again");
}

Dataset *open_dataset(const Api *api, const Request *request, const char *id, Fault *fault)
{
    const Allowance memory = work_allowance(request->work);
    Dataset *dataset = store_open_dataset(api->store, id, &memory, fault);
    if (!dataset)
        blame_server_for_damage(fault);
    return dataset;
}

Dataset *open_named_dataset(const Api *api, const Request *request, char **reference,
                            const char *pointer, Fault *fault)
{
    return find_named(api, request, ITEM_DATASET, reference, pointer, fault)
               ? open_dataset(api, request, *reference, fault)
               : NULL;
}

OpenModel *open_requested_model(const Api *api, Request *request, Fault *fault)
{
    const Account account = account_of(api, request);
    for (;;) {
        OpenModel *open = model_cache_get(api->models, request->work, request->id, fault);
        if (open || fault->error != ERR_MODEL_NOT_FOUND)
            return open;
        char *next = store_find(api->store, ITEM_MODEL, &account, request->reference, false, fault);
        if (!next)
            return NULL;
        g_free(request->id);
        request->id = next;
    }
}

OpenModel *open_described_model(const Api *api, const Request *request, const char *id,
                                json_t **document, Fault *fault)
{
    json_auto_t *described = store_item(api->store, ITEM_MODEL, id, fault);
    OpenModel *open = described ? model_cache_get(api->models, request->work, id, fault) : NULL;
    *document = open ? json_incref(described) : NULL;
    return open;
}

static Dataset *join_dataset(const Api *api, const Request *request, const char *id, Fault *fault)
{
    const DatasetOptions options = scratch_options(api, request);
    g_autofree char *path = store_dataset_path(api->store, id, fault);
    return path && work_hold(request->work, READER_MEMORY, fault)
               ? dataset_join(path, &options, fault)
               : NULL;
}

Dataset *open_dataset_rows(const Api *api, const Request *request, const char *id, Fault *fault)
{
    g_autoptr(Dataset) dataset = open_dataset(api, request, id, fault);
    if (!dataset)
        return NULL;
    Dataset *rows = NULL;
    if (dataset->is_outline)
        rows = join_dataset(api, request, id, fault);
    else if (verify_dataset(request->work, api->pool, dataset, fault))
        rows = g_steal_pointer(&dataset);
    if (!rows)
        blame_server_for_damage(fault);
    return rows;
}
