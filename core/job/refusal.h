/* Faults that point at one of a job's parameters. Both return false. */
#pragma once

#include <glib.h>

#include "core/base/fault.h"

/* `member` is NULL, or a key of the parameter's object. */
G_GNUC_PRINTF(5, 6)
bool job_refuse(Fault *fault, ErrorCode error, const char *parameter, const char *member,
                const char *format, ...);
/* For a fault that has been set already. */
bool job_blame(Fault *fault, const char *parameter);
