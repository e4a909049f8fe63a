/* System calls on files, repeated until all the work is done. */
#pragma once

#include <glib.h>

#include "core/base/fault.h"

GBytes *map_file(int fd, Fault *fault);

/* Those below set errno if they fail. */

MUST_CHECK bool read_at(int fd, void *bytes, size_t size, uint64_t offset);
MUST_CHECK bool write_at(int fd, const void *bytes, size_t size, uint64_t offset);
/* A file or a directory. */
MUST_CHECK bool sync_path(const char *path);
/* For a file opened with O_TMPFILE. It replaces any other at that path. */
MUST_CHECK bool give_name(int fd, const char *path);

/* Starts to store bytes that were just added to a file, so that an fsync() will have little left.
 */
void send_to_disk(int fd, uint64_t offset, size_t size);
