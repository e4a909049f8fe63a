/* svmpool upload, import, export and cancel. */
#include "cli/arguments.h"
#include "cli/commands.h"
#include "cli/pool.h"
#include "cli/save.h"
#include "cli/table_options.h"
#include "core/model/formats/export.h"

static Status store(const char *collection, const char *summary, json_t *table, int argc,
                    char **argv)
{
    g_autofree char *name = NULL, *earlier = NULL;
    gboolean json = false;
    const GOptionEntry options[] = {
        TEXT_OPTION("name", 0, &name, "NAME", "Store it under this name, not the file's"),
        JSON_OPTION(&json),
        table ? (GOptionEntry)TEXT_OPTION("append-to", 0, &earlier, "DATASET",
                                          "Start with the rows of this one")
              : (GOptionEntry){0},
        {0},
    };
    char **file = arguments_parse(argc, argv,
                                  (Syntax){"FILE", 1, 1, summary, options, NULL,
                                           table ? table_option_group(table, false) : NULL});
    if (earlier)
        json_object_set_new(table, "append_to", json_lenient_string(earlier));

    Fault fault;
    g_autoptr(Client) client = client_new(&fault);
    json_auto_t *stored =
        client ? pool_store(client, collection, *file, name, table, &fault) : NULL;
    if (!stored)
        return note_fault(&fault);
    note_warnings(json_object_get(stored, "warnings"));
    if (json)
        print_json(stdout, stored);
    else
        print_value(json_object_get(stored, "id"));
    return STATUS_OK;
}

Status command_upload(int argc, char **argv)
{
    json_auto_t *table = json_object();
    return store("/v1/datasets", "Stores a new dataset, and prints its id.", table, argc, argv);
}

Status command_import(int argc, char **argv)
{
    return store(
        "/v1/models",
        "Stores a model from a file of svmpool's, LIBSVM's or LIBLINEAR's, and prints its id.",
        NULL, argc, argv);
}

Status command_export(int argc, char **argv)
{
    g_autofree char *output = NULL, *format = NULL, *range = NULL;
    g_autofree char *formats = export_format_names();
    const GOptionEntry options[] = {
        TEXT_OPTION("format", 0, &format, "FORMAT", formats),
        TEXT_OPTION("output", 'o', &output, "FILE",
                    "Write here; FILE.svmpool and FILE.onnx imply their formats"),
        RANGE_OPTION(&range),
        {0},
    };
    const char *summary = "Writes a model in LIBSVM's format, in svmpool's own, or as ONNX.";
    char **id = arguments_parse(argc, argv, (Syntax){"MODEL", 1, 1, summary, options, NULL, NULL});
    check_range_option(range, format, output);

    Fault fault;
    g_autoptr(Client) client = client_new(&fault);
    if (!client || !save_model(client, *id, format, output, range, &fault))
        return note_fault(&fault);
    return STATUS_OK;
}

Status command_cancel(int argc, char **argv)
{
    gboolean json = false;
    const GOptionEntry options[] = {JSON_OPTION(&json), {0}};
    const char *summary = "Cancels jobs that are queued or running.";
    char **ids =
        arguments_parse(argc, argv, (Syntax){"JOB...", 1, argc, summary, options, NULL, NULL});

    Fault fault;
    g_autoptr(Client) client = client_new(&fault);
    if (!client)
        return note_fault(&fault);
    Status status = STATUS_OK;
    for (; *ids; ids++) {
        json_auto_t *job = pool_cancel(client, *ids, &fault);
        if (!job)
            status = note_fault(&fault);
        else if (json)
            print_json(stdout, job);
    }
    return status;
}
