/* svmpool jobs, models, aliases, datasets and workers. */
#include <string.h>

#include "cli/arguments.h"
#include "cli/client.h"
#include "cli/commands.h"

#define MAX_COLUMNS 8
#define DEFAULT_LIMIT 20
#define MAX_PAGE_SIZE 1000

typedef struct {
    const char *title;
    const char *path; /* in an item */
} Column;

typedef struct {
    const char *name;
    const char *removal; /* the option that sends DELETE */
    const char *removal_help;
    bool has_states;
    Column columns[MAX_COLUMNS + 1];
} Collection;

// clang-format off
static const Collection COLLECTIONS[] = {
    {"jobs", "delete", "Delete these jobs; their models stay", true, {
        {"ID", "id"}, {"STATE", "state"}, {"TYPE", "spec.type"}, {"DEVICE", "device.id"},
        {"SECONDS", "timing.total_s"}, {"MODEL", "model"}, {"CREATED", "created_at"},
        {"NAME", "spec.name"},
    }},
    {"models", "delete", "Delete these models", false, {
        {"ID", "id"}, {"TYPE", "type"}, {"KERNEL", "kernel"}, {"FEATURES", "features"},
        {"VECTORS", "support_vectors"}, {"CREATED", "created_at"}, {"NAME", "name"},
    }},
    {"aliases", "delete", "Delete these aliases; their models stay", false, {
        {"MODEL", "model"}, {"PREVIOUS", "previous"}, {"MOVED", "moved_at"}, {"OWNER", "owner"},
        {"NAME", "name"},
    }},
    {"datasets", "delete", "Delete these datasets", false, {
        {"ID", "id"}, {"ROWS", "rows"}, {"FEATURES", "features"}, {"LABELS", "labels"},
        {"BYTES", "bytes"}, {"CREATED", "created_at"}, {"NAME", "name"},
    }},
    {"workers", "stop", "Tell these workers to stop", false, {
        {"ID", "id"}, {"STATE", "state"}, {"HOST", "host"}, {"DEVICE", "device.id"},
        {"SIMULATED", "device.simulated"}, {"JOB", "job"}, {"NAME", "device.name"},
    }},
};
// clang-format on

static void print_table(const Column *columns, const json_t *items)
{
    size_t count = 0;
    g_autoptr(GPtrArray) cells = g_ptr_array_new_with_free_func(g_free);
    for (; columns[count].title; count++)
        g_ptr_array_add(cells, g_strdup(columns[count].title));
    for (size_t i = 0; i < json_array_size(items); i++)
        for (size_t c = 0; c < count; c++)
            g_ptr_array_add(cells, value_text(json_at(json_array_get(items, i), columns[c].path)));

    int width[MAX_COLUMNS] = {0};
    for (size_t first = 0; first < cells->len; first += count)
        for (size_t c = 0; c < count; c++)
            width[c] = MAX(width[c], (int)strlen(cells->pdata[first + c]));
    for (size_t first = 0; first < cells->len; first += count) {
        for (size_t c = 0; c + 1 < count; c++)
            printf("%-*s  ", width[c], (char *)cells->pdata[first + c]);
        puts(cells->pdata[first + count - 1]);
    }
}

/* Joins pages into one of up to `limit` items. */
static json_t *fetch_items(Client *client, const char *name, const char *state, size_t limit,
                           Fault *fault)
{
    json_auto_t *items = json_array();
    json_auto_t *page = NULL;
    do {
        g_autofree char *filter = path_with(state ? "&state=%s" : "%s", state);
        const char *token = json_text(page, "next_page_token");
        g_autofree char *resume = path_with(token ? "&page_token=%s" : "%s", token);
        size_t wanted = MIN(limit - json_array_size(items), MAX_PAGE_SIZE);
        g_autofree char *path =
            g_strdup_printf("/v1/%s?page_size=%zu%s%s", name, wanted, filter, resume);
        json_decref(page);
        page = client_call(client, (Request){.path = path}, fault);
        json_array_extend(items, json_object_get(page, "items"));
    } while (json_text(page, "next_page_token") && json_array_size(items) < limit);
    json_object_set(page, "items", items);
    return g_steal_pointer(&page);
}

static Status list(Client *client, const Collection *collection, const char *state, size_t limit,
                   bool json)
{
    Fault fault;
    json_auto_t *page = fetch_items(client, collection->name, state, limit, &fault);
    if (!page)
        return note_fault(&fault);
    if (json)
        print_json(stdout, page);
    else
        print_table(collection->columns, json_object_get(page, "items"));
    if (fflush(stdout) == 0 && json_text(page, "next_page_token"))
        note("these are the newest %zu: --limit 0 lists all", limit);
    return STATUS_OK;
}

static Status visit(Client *client, const Collection *collection, char **ids, bool remove)
{
    Status status = STATUS_OK;
    for (; *ids; ids++) {
        Fault fault;
        g_autofree char *id = path_with("%s", *ids);
        g_autofree char *path = g_strdup_printf("/v1/%s/%s", collection->name, id);
        Request request = {.method = remove ? "DELETE" : "GET", .path = path};
        json_auto_t *item = client_call(client, request, &fault);
        if (!item)
            status = note_fault(&fault);
        else if (!remove)
            print_json(stdout, item);
    }
    return status;
}

Status command_browse(int argc, char **argv)
{
    const Collection *collection = COLLECTIONS;
    while (!g_str_equal(collection->name, argv[0]))
        collection++;
    g_autofree char *state = NULL;
    int limit = DEFAULT_LIMIT;
    gboolean remove = false, json = false;
    GOptionEntry options[5] = {
        {"limit", 'n', 0, G_OPTION_ARG_INT, &limit, "List so many (20); 0 lists all", "N"},
        FLAG_OPTION(collection->removal, &remove, collection->removal_help),
        JSON_OPTION(&json),
    };
    if (collection->has_states)
        options[3] = (GOptionEntry)TEXT_OPTION("state", 0, &state, "STATE",
                                               "queued, running, succeeded, failed or cancelled");
    const char *summary = "Lists the newest, or shows all that is known of those named.";
    char **ids =
        arguments_parse(argc, argv, (Syntax){"[ID...]", 0, argc, summary, options, NULL, NULL});
    if (limit < 0)
        misused("--limit cannot be negative");
    if (remove && !*ids)
        misused("--%s needs an ID", collection->removal);
    if (state && *ids)
        misused("--state filters a list, and takes no ID");

    Fault fault;
    g_autoptr(Client) client = client_new(&fault);
    if (!client)
        return note_fault(&fault);
    return *ids ? visit(client, collection, ids, remove)
                : list(client, collection, state, limit ? (size_t)limit : SIZE_MAX, json);
}
