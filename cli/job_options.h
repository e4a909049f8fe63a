/* A job's parameters as command-line options. The server judges their values. */
#pragma once

#include <glib.h>
#include <jansson.h>

/* Options that write into `spec` as they are parsed. */
GOptionGroup *job_options(json_t *spec);
