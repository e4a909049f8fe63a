#pragma once

#include <glib.h>
#include <jansson.h>

/* Compact JSON with the shortest exact numbers: Jansson prints 0.1 as 0.10000000000000001. */
GString *json_to_text(const json_t *json);
