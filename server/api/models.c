#include "server/api/api.h"

#include "core/model/formats/export.h"

bool models_delete(Api *api, Request *request, Fault *fault)
{
    if (!store_delete(api->store, ITEM_MODEL, request->id, fault))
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
    g_autoptr(OpenModel) open = open_requested_model(api, request, fault);
    if (!open || !work_take_turn(request->work, fault) || !format->check(open->model, fault) ||
        (format->memory && !work_hold(request->work, format->memory(open->model), fault)))
        return false;
    g_autoptr(Answer) answer = answer_new(api->spool, request);
    const Sink sink = answer_sink(answer);
    if (!format->write(open->model, &sink, fault) ||
        !answer_send(g_steal_pointer(&answer), format->media_type, fault))
        return false;
    g_autofree char *disposition =
        g_strdup_printf("attachment; filename=\"%s%s\"", request->id, format->extension);
    reply_header(request, MHD_HTTP_HEADER_CONTENT_DISPOSITION, disposition);
    return true;
}

bool models_exports(Api *api, Request *request, Fault *fault)
{
    g_autoptr(OpenModel) open = open_requested_model(api, request, fault);
    if (!open || !work_take_turn(request->work, fault))
        return false;
    json_t *items = json_array();
    const ExportFormat *format;
    for (size_t f = 0; (format = export_format_at(f)); f++) {
        Fault why;
        json_t *refusal = format->check(open->model, &why) ? NULL : fault_json(&why);
        json_array_append_new(items, json_pack("{s:s, s:s, s:o?}", "format", format->name,
                                               "extension", format->extension, "refusal", refusal));
    }
    return reply_json(request, MHD_HTTP_OK, json_pack("{s:o}", "items", items));
}
