/* Paths are a folder and a name within it. */
#pragma once

#include <glib.h>

#include "core/base/fault.h"

/* Creates it with its folders for datasets and contents. It may exist already if it is empty. */
MUST_CHECK bool folder_claim(const char *folder, Fault *fault);
/* Syncs those two. */
MUST_CHECK bool folder_sync(const char *folder, Fault *fault);
MUST_CHECK bool file_sync(const char *folder, const char *name, Fault *fault);
MUST_CHECK bool file_copy(const char *from, const char *name, const char *to, const char *new_name,
                          Fault *fault);
/* Whether it can be read to its end. */
bool file_is_readable(const char *folder, const char *name);
