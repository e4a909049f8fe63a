#pragma once

#include <jansson.h>
#include <stdbool.h>

#include "core/base/codes.h"

/* Appends {code, message} to an array. */
__attribute__((format(printf, 3, 4))) void warning_add(json_t *warnings, WarningCode code,
                                                       const char *format, ...);
bool warning_is(const json_t *warning, WarningCode code);
