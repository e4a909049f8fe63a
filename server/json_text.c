#include "server/json_text.h"

#include "core/model/labels.h"

static int append(const char *bytes, size_t size, void *text)
{
    g_string_append_len(text, bytes, (gssize)size);
    return 0;
}

/* The depth is that of our own documents. */
static void write_json(GString *text, json_t *json) // NOLINT(misc-no-recursion)
{
    const char *separator = "", *key;
    json_t *member;
    size_t index;
    if (json_is_real(json)) {
        g_string_append(text, number_text(json_real_value(json)).text);
    } else if (json_is_array(json)) {
        g_string_append_c(text, '[');
        json_array_foreach (json, index, member) {
            g_string_append(text, index ? "," : "");
            write_json(text, member);
        }
        g_string_append_c(text, ']');
    } else if (json_is_object(json)) {
        g_string_append_c(text, '{');
        json_object_foreach (json, key, member) {
            json_auto_t *name = json_string_nocheck(key);
            g_string_append(text, separator);
            write_json(text, name);
            g_string_append_c(text, ':');
            write_json(text, member);
            separator = ",";
        }
        g_string_append_c(text, '}');
    } else {
        json_dump_callback(json, append, text, JSON_ENCODE_ANY);
    }
}

GString *json_to_text(const json_t *json)
{
    GString *text = g_string_sized_new(1024);
    write_json(text, (json_t *)json);
    return text;
}
