#include "cli/table_options.h"

#include <string.h>

#include "cli/arguments.h"
#include "core/wire/values.h"

static const struct {
    const char *option;
    const char *value; /* as --help shows it; NULL for a flag */
    const char *help;
    bool to_predict;
} OPTIONS[] = {
    {"label", "COLUMN", "The column to predict: a name, or a number from 1", false},
    {"id", "COLUMN", "The column that names the rows", true},
    {"weight", "COLUMN", "The column of row weights", false},
    {"ignore", "COLUMN,...", "Leave these out", false},
    {"numbers", "COLUMN,...", "Read these as numbers", false},
    {"categories", "COLUMN,...", "Read these as categories", false},
    {"missing", "TEXT,...", "More spellings of a missing value", true},
    {"not-missing", "TEXT,...", "Usual spellings of one, such as NA, that are values here", false},
    {"keep-case", NULL, "Keep apart texts that differ only in case", false},
    {"bad-rows", "refuse|drop", "What to do with a row of the wrong length", false},
    {"header", "true|false", "Whether the first row names the columns", true},
    {"skip-lines", "N", "How many lines stand above the table", true},
    {"total", "true|false", "Whether the last row is a total", true},
    {"decimal", "point|comma", "The decimal mark", true},
    {"delimiter", "NAME", "comma, semicolon, tab or pipe", true},
    {"charset", "NAME", "If not UTF-8", true},
};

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

GOptionGroup *table_option_group(json_t *chosen, gboolean to_predict)
{
    GOptionEntry entries[G_N_ELEMENTS(OPTIONS) + 1] = {0}, *next = entries;
    for (size_t o = 0; o < G_N_ELEMENTS(OPTIONS); o++)
        if (!to_predict || OPTIONS[o].to_predict)
            *next++ =
                callback_option(OPTIONS[o].option, 0, OPTIONS[o].value, OPTIONS[o].help, choose);
    GOptionGroup *group = g_option_group_new(
        "table", "Options for CSV and JSON records:", "Show the options for CSV and JSON records",
        chosen, NULL);
    g_option_group_add_entries(group, entries);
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
