/* JSON Pointers (RFC 6901). */
#pragma once

#include <glib.h>

static inline void json_pointer_append(GString *pointer, const char *key)
{
    g_autoptr(GString) escaped = g_string_new(key);
    g_string_replace(escaped, "~", "~0", 0);
    g_string_replace(escaped, "/", "~1", 0);
    g_string_append_printf(pointer, "/%s", escaped->str);
}
