#include "core/data/warning.h"

#include <glib.h>

void warning_add(json_t *warnings, const char *code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    json_array_append_new(warnings, json_pack("{ss ss}", "code", code, "message", message));
}

bool warning_is(const json_t *warning, const char *code)
{
    return g_strcmp0(json_string_value(json_object_get(warning, "code")), code) == 0;
}
