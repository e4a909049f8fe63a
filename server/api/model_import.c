/* Takes in a model that was trained elsewhere. */
#include "server/api/api.h"

#include "core/model/formats/import.h"
#include "server/store/models.h"

bool models_prepare_import(Api *api, Request *request, Fault *fault)
{
    request->body.limit = api->rules.max_import_bytes;
    request->body.limit_name = "--max-import-size";
    request->body.directory = api->store->dataset_dir;
    const char *format = query_text(request, "format");
    if (format && !import_format_named(format))
        return query_refuse(fault, "format", IMPORT_FORMAT_NAMES);
    return check_name(query_text(request, "name"), fault) && check_raw_body(request, fault);
}

static GBytes *import_body(Request *request, Fault *fault)
{
    RequestWork *work = request->work;
    const Pace pace = work_pace(work);
    FILE *file = body_stream(&request->body, fault);
    if (!file || !work_take_turn(work, fault))
        return NULL;
    const char *named = query_text(request, "format");
    const ImportFormat *format = named ? import_format_named(named) : import_format_of(file);
    return work_hold(work, format->memory(file), fault) ? format->read(file, &pace, fault) : NULL;
}

static bool allow_opening(void *work, uint64_t memory, Fault *fault)
{
    return work_hold(work, memory, fault);
}

/* Opening it now refuses a model that would be too large to use. */
static json_t *open_and_describe(RequestWork *work, GBytes *bytes, Fault *fault)
{
    g_autoptr(Model) model =
        work_take_turn(work, fault)
            ? model_open_within(bytes, &(Allowance){allow_opening, work}, fault)
            : NULL;
    json_t *description = model ? model_describe(model) : NULL;
    json_object_set_new(description, "imported", json_true());
    return description;
}

bool models_import(Api *api, Request *request, Fault *fault)
{
    RequestWork *work = request->work;
    g_autoptr(GBytes) bytes = import_body(request, fault);
    body_clear(&request->body); /* the model may need its room on the disk */
    json_auto_t *description = bytes ? open_and_describe(work, bytes, fault) : NULL;
    work_end_turn(work);
    if (!description || !work_is_wanted(work, fault) ||
        !quota_claim(api, request, g_bytes_get_size(bytes), fault))
        return false;
    const Account account = account_of(api, request);
    return reply_item(request, MHD_HTTP_CREATED,
                      store_add_model(api->store, &account, bytes, description,
                                      query_text(request, "name"), fault));
}
