/* Writes CSV. */
#pragma once

#include <glib.h>

/* Appends one cell, quoted if need be. Text that a spreadsheet would run as a formula gets an
 * apostrophe before it; a number, even a negative one, stays as it is. */
void csv_append_text(GString *csv, const char *text);
