#include "core/base/warning.h"

#include <glib.h>

static const char *const CODES[] = {
#define ERROR(constant, code, kind)
#define WARNING(constant, code) [constant] = (code),
#include "core/base/codes.def"
};

void warning_add(json_t *warnings, WarningCode code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    json_array_append_new(warnings, json_pack("{ss ss}", "code", CODES[code], "message", message));
}

bool warning_is(const json_t *warning, WarningCode code)
{
    return g_strcmp0(json_string_value(json_object_get(warning, "code")), CODES[code]) == 0;
}
