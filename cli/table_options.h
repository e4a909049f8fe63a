/* How to read a table, as command-line options. The server judges their values. */
#pragma once

#include <glib.h>
#include <jansson.h>

/* Options that write strings into `chosen` as they are parsed. Rows to predict take fewer. */
GOptionGroup *table_option_group(json_t *chosen, gboolean to_predict);

/* "&label=y&..." for g_free(). `chosen` may be NULL. */
char *table_query(const json_t *chosen);
