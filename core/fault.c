#include "core/fault.h"

#include <errno.h>
#include <string.h>

#define FORMAT_INTO(buffer, format)                                                                \
    do {                                                                                           \
        va_list arguments;                                                                         \
        va_start(arguments, format);                                                               \
        vsnprintf(buffer, sizeof(buffer), format, arguments);                                      \
        va_end(arguments);                                                                         \
    } while (0)

bool fault_set(Fault *fault, FaultKind kind, const char *code, const char *format, ...)
{
    Fault fresh = {.kind = kind}; /* the arguments may point into the old one */
    snprintf(fresh.code, sizeof fresh.code, "%s", code);
    FORMAT_INTO(fresh.message, format);
    *fault = fresh;
    return false;
}

bool fault_advise(Fault *fault, const char *format, ...)
{
    FORMAT_INTO(fault->advice, format);
    return false;
}

bool fault_prefix(Fault *fault, const char *format, ...)
{
    char context[sizeof fault->message];
    char joined[2 * sizeof context + 2] = "";
    FORMAT_INTO(context, format);
    snprintf(joined, sizeof joined, "%s: %s", context, fault->message);
    memcpy(fault->message, joined, sizeof fault->message - 1);
    return false;
}

bool fault_errno(Fault *fault, const char *format, ...)
{
    int cause = errno;
    char context[sizeof fault->message];
    FORMAT_INTO(context, format);
    if (cause == ENOSPC || cause == EDQUOT)
        return fault_set(fault, FAULT_NO_SPACE, "disk_full", "%s: %s", context, strerror(cause));
    if (cause == ENOMEM)
        return fault_set(fault, FAULT_NO_MEMORY, "out_of_memory", "%s: out of memory", context);
    return fault_set(fault, FAULT_INTERNAL, "system_error", "%s: %s", context, strerror(cause));
}

bool fault_no_memory(Fault *fault)
{
    return fault_set(fault, FAULT_NO_MEMORY, "out_of_memory", "out of memory");
}

bool fault_from_accel(Fault *fault, const AccelError *error)
{
    static const struct {
        FaultKind kind;
        const char *code;
    } MEANING[] = {
        [ACCEL_UNAVAILABLE] = {FAULT_DEVICE, "device_unavailable"},
        [ACCEL_UNSUPPORTED] = {FAULT_UNSUITED, "device_unsupported"},
        [ACCEL_TOO_LARGE] = {FAULT_UNSUITED, "device_too_small"},
        [ACCEL_FAILED] = {FAULT_DEVICE, "device_failed"},
        [ACCEL_HUNG] = {FAULT_DEVICE, "device_hung"},
    };
    return fault_set(fault, MEANING[error->status].kind, MEANING[error->status].code, "%s",
                     error->message);
}
