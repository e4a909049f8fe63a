/* Words which columns were left out for their type, and how to use them all the same. */
#pragma once

#include <jansson.h>

#define NAMES_SHOWN 8 /* in one warning */

/* `columns` are those of the table's description. */
void warn_of_left_out(json_t *warnings, const json_t *columns);
