/* The datasets that a worker has fetched, each under the server's name for it, which starts with
 * the upload's hash. Several workers may share the folder: each holds a shared lock on the files of
 * its task, and none evicts a locked one. Files are not synced, since the executor verifies them.
 */
#pragma once

#include "core/wire/message.h"
#include "worker/options.h"

/* The folder under --cache-dir, which may be NULL, that holds only the cache. For g_free(). */
char *cache_folder(const char *cache_dir);

/* Returns a descriptor that keeps the dataset there until it is closed, or -1 if it is not there.
 * It counts as just used. */
int cache_hold(const WorkerOptions *options, const char *name);
/* Removes the least recently used until so many bytes would fit in `file`, by the cache's size and
 * by the disk's. */
MUST_CHECK bool cache_make_room(const WorkerOptions *options, int file, uint64_t bytes,
                                Fault *fault);
void cache_remove(const WorkerOptions *options, const char *name);
/* The names of the most recently used. */
json_t *cache_list(const WorkerOptions *options);

/* A held file without a name, or -1; and naming it once it is whole. */
int cache_create(const WorkerOptions *options, Fault *fault);
MUST_CHECK bool cache_add(const WorkerOptions *options, int file, const char *name, Fault *fault);
