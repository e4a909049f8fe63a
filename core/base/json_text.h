#pragma once

#include <glib.h>
#include <jansson.h>

/* Compact JSON with the shortest exact numbers: Jansson prints 0.1 as 0.10000000000000001. */
GString *json_to_text(const json_t *json);

/* The same, for a document that is written piece by piece. */
void json_append(GString *text, const json_t *json);
/* It must be UTF-8. */
void json_append_string(GString *text, const char *string);
/* null, if it is not finite. */
void json_append_number(GString *text, double number);
