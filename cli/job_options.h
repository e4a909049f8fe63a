/* A job's parameters as command-line options. The server judges their values. */
#pragma once

#include <glib.h>
#include <jansson.h>

/* Options that write into `spec` as they are parsed.
 * If it already has the type of an analysis, there are only those which that takes. */
GOptionGroup *job_options(json_t *spec);
