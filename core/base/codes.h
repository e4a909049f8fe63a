/* The constants of core/base/codes.def. */
#pragma once

typedef enum {
    ERR_UNLISTED, /* from a program of another release */
#define ERROR(constant, code, kind) constant,
#define WARNING(constant, code)
#include "core/base/codes.def"
#undef ERROR
#undef WARNING
} ErrorCode;

typedef enum {
#define ERROR(constant, code, kind)
#define WARNING(constant, code) constant,
#include "core/base/codes.def"
#undef ERROR
#undef WARNING
} WarningCode;

typedef enum {
#define ERROR(constant, code, kind)
#define WARNING(constant, code)
#define WAITING(constant, code) constant,
#include "core/base/codes.def"
#undef ERROR
#undef WARNING
#undef WAITING
} WaitingCode;
