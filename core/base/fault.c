#include "core/base/fault.h"

#include <errno.h>
#include <string.h>

#define FORMAT_INTO(buffer, format)                                                                \
    do {                                                                                           \
        va_list arguments;                                                                         \
        va_start(arguments, format);                                                               \
        vsnprintf(buffer, sizeof(buffer), format, arguments);                                      \
        va_end(arguments);                                                                         \
    } while (0)

static const struct {
    const char *code;
    FaultKind kind;
} ERRORS[] = {
#define ERROR(constant, code, kind) [constant] = {code, kind},
#define WARNING(constant, code)
#include "core/base/codes.def"
};

const char *error_code(ErrorCode error)
{
    return ERRORS[error].code;
}

ErrorCode error_of_code(const char *code)
{
    for (ErrorCode error = ERR_UNLISTED + 1; code && error < sizeof ERRORS / sizeof *ERRORS;
         error++)
        if (strcmp(ERRORS[error].code, code) == 0)
            return error;
    return ERR_UNLISTED;
}

bool fault_set(Fault *fault, ErrorCode error, const char *format, ...)
{
    /* The arguments may point into the old fault. */
    Fault fresh = {.kind = ERRORS[error].kind, .error = error};
    snprintf(fresh.code, sizeof fresh.code, "%s", ERRORS[error].code);
    FORMAT_INTO(fresh.message, format);
    *fault = fresh;
    return false;
}

bool fault_relay(Fault *fault, FaultKind kind, const char *code, const char *message)
{
    *fault = (Fault){.kind = kind, .error = error_of_code(code)};
    snprintf(fault->code, sizeof fault->code, "%s", code);
    snprintf(fault->message, sizeof fault->message, "%s", message);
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
        return fault_set(fault, ERR_DISK_FULL, "%s: %s", context, strerror(cause));
    if (cause == ENOMEM)
        return fault_set(fault, ERR_OUT_OF_MEMORY, "%s: out of memory", context);
    return fault_set(fault, ERR_SYSTEM_ERROR, "%s: %s", context, strerror(cause));
}

bool fault_no_memory(Fault *fault)
{
    return fault_set(fault, ERR_OUT_OF_MEMORY, "out of memory");
}

bool fault_from_accel(Fault *fault, const AccelError *error)
{
    static const ErrorCode MEANING[] = {
        [ACCEL_UNAVAILABLE] = ERR_DEVICE_UNAVAILABLE,
        [ACCEL_UNSUPPORTED] = ERR_DEVICE_UNSUPPORTED,
        [ACCEL_TOO_LARGE] = ERR_DEVICE_TOO_SMALL,
        [ACCEL_FAILED] = ERR_DEVICE_FAILED,
        [ACCEL_HUNG] = ERR_DEVICE_HUNG,
    };
    return fault_set(fault, MEANING[error->status], "%s", error->message);
}
