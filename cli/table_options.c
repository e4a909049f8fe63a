#include "cli/table_options.h"

#include <string.h>

#include "cli/arguments.h"
#include "core/wire/table_options.h"
#include "core/wire/values.h"

/* In quotes, two names cannot be taken for one that holds a comma. */
static char *as_item(const char *text)
{
    return strpbrk(text, ",\"") ? g_strdup(text) : g_strconcat("\"", text, "\"", NULL);
}

static char *join_lists(const char *earlier, const char *later)
{
    g_autofree char *first = as_item(earlier), *second = as_item(later);
    return g_strjoin(",", first, second, NULL);
}

static gboolean choose(const char *given, const char *text, void *chosen,
                       GError **error G_GNUC_UNUSED)
{
    g_autofree char *key = g_strdelimit(g_strdup(given + strlen("--")), "-", '_');
    const char *earlier = json_text(chosen, key);
    g_autofree char *value = earlier && text ? join_lists(earlier, text) : g_strdup(text);
    json_object_set_new(chosen, key, json_lenient_string(value ? value : "true"));
    return true;
}

static void add_option(GOptionGroup *group, const char *name, const char *value, const char *help)
{
    g_autofree char *option = g_strdelimit(g_strdup(name), "_", '-');
    const GOptionEntry entries[] = {
        callback_option(g_intern_string(option), 0, value, help, choose), {0}};
    g_option_group_add_entries(group, entries);
}

GOptionGroup *table_option_group(json_t *chosen, gboolean to_predict)
{
    GOptionGroup *group = g_option_group_new(
        "table", "Options for CSV and JSON records:", "Show the options for CSV and JSON records",
        chosen, NULL);
#define ADD(...) add_option(group, __VA_ARGS__);
    if (to_predict) {
        TABLE_OPTION_LIST(OPTION_SKIPPED, ADD)
    } else {
        TABLE_OPTION_LIST(ADD, ADD)
    }
    return group;
}

char *table_query(const json_t *chosen)
{
    GString *query = g_string_new(NULL);
    const char *key;
    json_t *value;
    json_object_foreach ((json_t *)chosen, key, value) {
        g_string_append_printf(query, "&%s=", key);
        g_string_append_uri_escaped(query, json_string_value(value), NULL, false);
    }
    return g_string_free(query, false);
}
