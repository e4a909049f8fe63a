/* The one error type above accel/. A function that can fail takes a Fault last, and returns false
 * or NULL after filling it in. It owns no memory, so it can be copied and needs no cleanup. */
#pragma once

#include "accel/accel.h"
#include "core/base/codes.h"

/* What a caller does about it: the HTTP status, the exit code, whether to retry. */
typedef enum {
    FAULT_MALFORMED = 1, /* the input cannot be read */
    FAULT_INVALID,       /* it can be read, but asks for something impossible */
    FAULT_LIMIT,         /* it is past a stated limit */
    FAULT_NOT_FOUND,
    FAULT_CONFLICT,
    FAULT_NO_SPACE,
    FAULT_NO_MEMORY,
    FAULT_CANCELLED,
    FAULT_UNSOLVED, /* training gave no model that can be trusted, and would not on a retry */
    FAULT_UNSUITED, /* this device cannot do it, though another might */
    FAULT_DEVICE,   /* the device failed, hung or computed wrongly: do not use it again */
    FAULT_INTERNAL,
} FaultKind;

typedef struct {
    FaultKind kind;
    ErrorCode error;
    char code[32];     /* `error` as text: "duplicate_index" */
    char message[384]; /* for people: names the cause */
    char advice[256];  /* what to try instead, or "" */
    char pointer[128]; /* where, in a JSON document, or "" */
    uint64_t line;     /* where, in text, from 1; or 0 */
    uint64_t column;
} Fault;

/* All of these return false, so that `return fault_set(...)` reports and leaves. */

__attribute__((format(printf, 3, 4))) bool fault_set(Fault *fault, ErrorCode error,
                                                     const char *format, ...);
__attribute__((format(printf, 2, 3))) bool fault_advise(Fault *fault, const char *format, ...);
/* Puts "context: " before the message. */
__attribute__((format(printf, 2, 3))) bool fault_prefix(Fault *fault, const char *format, ...);
/* "context: strerror(errno)", of the kind that errno implies. */
__attribute__((format(printf, 2, 3))) bool fault_errno(Fault *fault, const char *format, ...);
bool fault_no_memory(Fault *fault);
bool fault_from_accel(Fault *fault, const AccelError *error);
/* For a fault that another process reports. */
bool fault_relay(Fault *fault, FaultKind kind, const char *code, const char *message);

const char *error_code(ErrorCode error);
ErrorCode error_of_code(const char *code);
