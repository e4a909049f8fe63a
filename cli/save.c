#include "cli/save.h"

#include "cli/arguments.h"
#include "cli/output.h"
#include "cli/pool.h"
#include "core/model/formats/export.h"

void check_range_option(const char *range, const char *format, const char *output)
{
    const ExportFormat *asked =
        format ? export_format_named(format) : export_format_of_path(output);
    if (range && asked != &LIBSVM_FORMAT && asked != &SCALED_LIBSVM_FORMAT)
        misused("--range goes only with a LIBSVM model");
    if (range && g_str_equal(range, output ? output : "-"))
        misused("the model and its range need a file each");
}

static bool save_file(Client *client, const char *model_id, const char *format, const char *path,
                      Fault *fault)
{
    g_autoptr(GBytes) bytes = pool_export(client, model_id, format, path, fault);
    return bytes && output_write(path, bytes, fault);
}

bool save_model(Client *client, const char *model_id, const char *format, const char *output,
                const char *range, Fault *fault)
{
    if (!range)
        return save_file(client, model_id, format, output, fault);
    /* An alias could move between the two files. */
    g_autofree char *path = path_with("/v1/models/%s", model_id);
    json_auto_t *model = client_call(client, (Request){.path = path}, fault);
    const char *id = json_text(model, "id");
    return model && save_file(client, id, SVM_SCALE_FORMAT.name, range, fault) &&
           save_file(client, id, SCALED_LIBSVM_FORMAT.name, output, fault);
}
