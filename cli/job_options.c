#include "cli/job_options.h"

#include <string.h>

#include "cli/arguments.h"
#include "core/base/number.h"
#include "core/job/parameters.h"
#include "core/model/labels.h"
#include "core/wire/values.h"

/* As in --time-limit and --no-shrinking, for g_free(). NULL if only --set reaches it. */
static char *option_of(const Parameter *parameter)
{
    if (parameter->option ? !*parameter->option : strchr(parameter->name, '.') != NULL)
        return NULL;
    const char *negation = g_strcmp0(parameter->fallback, "true") == 0 ? "no-" : "";
    const char *name = parameter->option ? parameter->option : parameter->name;
    return g_strdelimit(g_strconcat(negation, name, NULL), "_", '-');
}

/* `given` is "-c" or "--gamma". */
static const Parameter *find_parameter(const char *given)
{
    for (const Parameter *parameter = PARAMETERS;; parameter++) {
        g_autofree char *option = option_of(parameter);
        if (given[1] == '-' ? g_strcmp0(given + 2, option) == 0 : given[1] == parameter->letter)
            return parameter;
    }
}

static json_t *number_or_string(const char *text)
{
    double number;
    bool numeric = number_parse(text, text + strlen(text), &number);
    return numeric ? number_json(number) : json_lenient_string(text);
}

static json_t *list_of(const char *text)
{
    if (g_str_equal(text, "auto"))
        return json_string(text);
    json_t *list = json_array();
    g_auto(GStrv) items = g_strsplit(text, ",", -1);
    for (char **item = items; *item; item++)
        json_array_append_new(list, number_or_string(g_strstrip(*item)));
    return list;
}

/* Adds "NAME=VALUE" to an object; the name may hold "=". Other text is a word, such as "auto". */
static json_t *with_member(json_t *so_far, const char *text, json_t *(*read_value)(const char *))
{
    const char *equals = strrchr(text, '=');
    if (!equals)
        return json_lenient_string(text);
    json_t *object = json_is_object(so_far) ? json_incref(so_far) : json_object();
    g_autofree char *name = g_utf8_make_valid(text, equals - text);
    json_object_set_new(object, name, read_value(equals + 1));
    return object;
}

static json_t *any_value(const char *text)
{
    json_t *value = json_loads(text, JSON_DECODE_ANY, NULL);
    return value ? value : number_or_string(text);
}

static gboolean set_any(const char *given G_GNUC_UNUSED, const char *text, void *spec,
                        GError **error)
{
    const char *equals = strchr(text, '=');
    if (!equals) {
        g_set_error(error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE, "--set takes NAME=VALUE");
        return false;
    }
    size_t length = strcspn(text, ".=");
    g_autofree char *key = g_utf8_make_valid(text, length);
    const char *rest = text + length + 1;
    json_object_set_new(spec, key,
                        text + length == equals
                            ? any_value(rest)
                            : with_member(json_object_get(spec, key), rest, any_value));
    return true;
}

/* Takes the value. "promote.alias" is a member of the object "promote". */
static void put_parameter(json_t *spec, const char *name, json_t *value)
{
    const char *dot = strchr(name, '.');
    g_autofree char *key = g_strndup(name, strcspn(name, "."));
    json_object_set_new(spec, key, dot ? json_pack("{so}", dot + 1, value) : value);
}

static gboolean set_parameter(const char *given, const char *text, void *spec, GError **error)
{
    const Parameter *parameter = find_parameter(given);
    json_t *so_far = json_object_get(spec, parameter->name), *value;
    if (parameter->kind == &FLAG)
        value = json_boolean(!g_str_has_prefix(given, "--no-"));
    else if (parameter->kind == &TEXT || parameter->kind == &LABEL)
        value = json_lenient_string(text);
    else if (parameter->kind == &CLASS_WEIGHTS)
        value = with_member(so_far, text, number_or_string);
    else if (parameter->kind == &GRID)
        value = with_member(so_far, text, list_of);
    else
        value = number_or_string(text);

    bool clashes = so_far && json_is_object(so_far) != json_is_object(value);
    if (clashes)
        g_set_error(error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
                    "%s takes either a word or NAME=VALUE, not both", given);
    put_parameter(spec, parameter->name, value);
    return !clashes;
}

/* It lasts as long as the program, as GOption needs. */
static const char *help_of(const Parameter *parameter)
{
    g_autoptr(GString) help = g_string_new(parameter->help);
    for (size_t c = 0; parameter_choice(parameter, c); c++)
        g_string_append_printf(help, "%s%s", c ? ", " : ": ", parameter_choice(parameter, c));
    if (parameter->fallback)
        g_string_append_printf(help, " (default: %s)", parameter->fallback);
    return g_intern_string(help->str);
}

GOptionGroup *job_options(json_t *spec)
{
    const char *type = json_text(spec, "type");
    g_autoptr(GArray) list = g_array_new(true, true, sizeof(GOptionEntry));
    for (const Parameter *parameter = PARAMETERS; parameter->name; parameter++) {
        g_autofree char *option = option_of(parameter);
        if (!option || json_object_get(spec, parameter->name) ||
            (type && !parameter_is_for_type(parameter, type)))
            continue;
        GOptionEntry entry =
            callback_option(g_intern_string(option), parameter->letter,
                            parameter->kind->placeholder, help_of(parameter), set_parameter);
        g_array_append_val(list, entry);
    }
    GOptionEntry any = callback_option("set", 0, "NAME=VALUE",
                                       "Any other parameter, as in gilbert.bits=8", set_any);
    g_array_append_vals(list, &any, !type);
    GOptionGroup *group = g_option_group_new(NULL, NULL, NULL, spec, NULL);
    g_option_group_add_entries(group, (GOptionEntry *)list->data);
    return group;
}
