#include "core/job/refusal.h"

#include "core/base/json_pointer.h"

/* Text that was cut to fit its buffer may end inside a character. */
static void drop_broken_end(char *text)
{
    const char *end;
    g_utf8_validate(text, -1, &end);
    text[end - text] = 0;
}

bool job_refuse(Fault *fault, ErrorCode error, const char *parameter, const char *member,
                const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    fault_set(fault, error, "%s", message);
    drop_broken_end(fault->message);

    g_autoptr(GString) pointer = g_string_new("");
    json_pointer_append(pointer, parameter);
    if (member)
        json_pointer_append(pointer, member);
    g_strlcpy(fault->pointer, pointer->str, sizeof fault->pointer);
    drop_broken_end(fault->pointer);
    return false;
}

bool job_blame(Fault *fault, const char *parameter)
{
    fault->kind = FAULT_INVALID;
    g_snprintf(fault->pointer, sizeof fault->pointer, "/%s", parameter);
    return false;
}
