#include "server/api/api.h"

#include "core/model/formats/export.h"
#include "core/model/formats/libsvm.h"
#include "server/store/models.h"

static bool check_model_format(const Request *request, Fault *fault)
{
    const char *format = query_text(request, "format");
    return !format || g_ascii_strcasecmp(format, "libsvm") == 0 ||
           query_refuse(fault, "format", "libsvm");
}

bool models_prepare_import(Api *api, Request *request, Fault *fault)
{
    request->body.limit = api->max_model_bytes;
    request->body.limit_name = "--max-import-size";
    request->body.directory = api->store->dataset_dir;
    return check_model_format(request, fault) && check_name(query_text(request, "name"), fault) &&
           check_raw_body(request, fault);
}

bool models_import(Api *api, Request *request, Fault *fault)
{
    g_autoptr(GBytes) text = body_bytes(&request->body, fault);
    if (!text)
        return false;
    g_autoptr(GBytes) bytes =
        libsvm_import_text(g_bytes_get_data(text, NULL), g_bytes_get_size(text), fault);
    g_autoptr(Model) model = bytes ? model_open(bytes, fault) : NULL;
    if (!model)
        return false;
    const Account account = account_of(api, request);
    json_auto_t *description = model_describe(model);
    return reply_item(request, MHD_HTTP_CREATED,
                      store_add_model(api->store, &account, bytes, description,
                                      query_text(request, "name"), fault));
}

bool models_list(Api *api, Request *request, Fault *fault)
{
    Page page;
    if (!read_page(request, &page, fault))
        return false;
    json_t *filters = own_items(request, json_pack("{s:s?}", "name", query_text(request, "name")));
    return reply_json(request, MHD_HTTP_OK,
                      store_items(api->store, ITEM_MODEL, filters, page, fault));
}

bool models_get(Api *api, Request *request, Fault *fault)
{
    return reply_json(request, MHD_HTTP_OK, store_item(api->store, ITEM_MODEL, request->id, fault));
}

bool models_delete(Api *api, Request *request, Fault *fault)
{
    if (!store_delete_model(api->store, request->id, fault))
        return false;
    model_cache_forget(api->models, request->id);
    return reply_nothing(request);
}

bool models_export(Api *api, Request *request, Fault *fault)
{
    const ExportFormat *format = export_format_named(query_text(request, "format"));
    if (!format) {
        g_autofree char *names = export_format_names();
        return query_refuse(fault, "format", "%s", names);
    }
    g_autoptr(OpenModel) open = model_cache_get(api->models, request->id, fault);
    if (!open ||
        !reply_bytes(request, format->media_type, export_to_bytes(format, open->model, fault)))
        return false;
    g_autofree char *disposition =
        g_strdup_printf("attachment; filename=\"%s%s\"", open->id, format->extension);
    reply_header(request, MHD_HTTP_HEADER_CONTENT_DISPOSITION, disposition);
    return true;
}

bool models_support(Api *api, Request *request, Fault *fault)
{
    g_autoptr(OpenModel) open = model_cache_get(api->models, request->id, fault);
    return open && reply_json(request, MHD_HTTP_OK, model_support_json(open->model, fault));
}

bool models_weights(Api *api, Request *request, Fault *fault)
{
    g_autoptr(OpenModel) open = model_cache_get(api->models, request->id, fault);
    return open && reply_json(request, MHD_HTTP_OK, model_weights_json(open->model, fault));
}
