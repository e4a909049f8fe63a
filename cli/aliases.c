/* svmpool alias and rollback. */
#include "cli/arguments.h"
#include "cli/client.h"
#include "cli/commands.h"

/* Prints the model that the alias then points to. */
static Status move_alias(Request request, bool json)
{
    Fault fault;
    g_autoptr(Client) client = client_new(&fault);
    json_auto_t *alias = client ? client_call(client, request, &fault) : NULL;
    if (!alias)
        return note_fault(&fault);
    if (json)
        print_json(stdout, alias);
    else
        print_value(json_object_get(alias, "model"));
    return STATUS_OK;
}

Status command_alias(int argc, char **argv)
{
    gboolean json = false;
    const GOptionEntry options[] = {JSON_OPTION(&json), {0}};
    const char *summary = "Points an alias at a model, and prints the model's id.\n"
                          "The alias is created if need be. See also svmpool aliases.";
    char **operands =
        arguments_parse(argc, argv, (Syntax){"NAME MODEL", 2, 2, summary, options, NULL, NULL});

    g_autofree char *path = path_with("/v1/aliases/%s", operands[0]);
    json_auto_t *body = json_pack("{so}", "model", json_lenient_string(operands[1]));
    return move_alias((Request){.method = "PUT", .path = path, .json = body}, json);
}

Status command_rollback(int argc, char **argv)
{
    gboolean json = false;
    const GOptionEntry options[] = {JSON_OPTION(&json), {0}};
    const char *summary = "Returns an alias to its previous model, and prints that model's id.\n"
                          "Doing so again goes further back.";
    char **name = arguments_parse(argc, argv, (Syntax){"NAME", 1, 1, summary, options, NULL, NULL});

    g_autofree char *path = path_with("/v1/aliases/%s/rollback", *name);
    return move_alias((Request){.method = "POST", .path = path}, json);
}
