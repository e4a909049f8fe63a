/* The files that embedded.xml builds into the program, by their path in the repository. */
#pragma once

#include <glib.h>

/* NULL if there is none. */
GBytes *embedded_file(const char *path);
/* For a file that is known to be there. */
const char *embedded_text(const char *path);
