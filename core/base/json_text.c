#include "core/base/json_text.h"

#include <math.h>

#include "core/base/number.h"

static int append(const char *bytes, size_t size, void *text)
{
    g_string_append_len(text, bytes, (gssize)size);
    return 0;
}

void json_append_string(GString *text, const char *string)
{
    const char *end = string;
    while ((unsigned char)*end >= ' ' && *end != '"' && *end != '\\')
        end++;
    if (*end) {
        json_auto_t *escaped = json_string_nocheck(string);
        json_dump_callback(escaped, append, text, JSON_ENCODE_ANY);
        return;
    }
    g_string_append_c(text, '"');
    g_string_append_len(text, string, end - string);
    g_string_append_c(text, '"');
}

void json_append_number(GString *text, double number)
{
    g_string_append(text, isfinite(number) ? number_text(number).text : "null");
}

/* The depth is that of our own documents. */
void json_append(GString *text, const json_t *json) // NOLINT(misc-no-recursion)
{
    const char *separator = "", *key;
    json_t *member;
    size_t index;
    if (json_is_real(json)) {
        json_append_number(text, json_real_value(json));
    } else if (json_is_array(json)) {
        g_string_append_c(text, '[');
        json_array_foreach (json, index, member) {
            g_string_append(text, index ? "," : "");
            json_append(text, member);
        }
        g_string_append_c(text, ']');
    } else if (json_is_object(json)) {
        g_string_append_c(text, '{');
        json_object_foreach ((json_t *)json, key, member) {
            g_string_append(text, separator);
            json_append_string(text, key);
            g_string_append_c(text, ':');
            json_append(text, member);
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
    json_append(text, json);
    return text;
}
