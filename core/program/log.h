/* The log, on standard error: a line of text or of JSON for each entry. GLib's g_message() and
 * g_warning() write to it too. */
#pragma once

#include <glib.h>
#include <jansson.h>

#include "core/base/fault.h"

void log_start(bool as_json, bool warnings_only);

/* Takes `fields`: an object of further members, or NULL. */
void log_entry(GLogLevelFlags level, const char *message, json_t *fields);
/* A warning with the fault's message and advice. */
void fault_log(const Fault *fault);
