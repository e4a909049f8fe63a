/* The datasets that a worker has fetched, each under the server's name for it, which starts with
 * the upload's hash. Several workers may share the folder. Files are not synced: the executor
 * verifies each one that it opens. */
#pragma once

#include "core/wire/message.h"
#include "worker/options.h"

/* The folder under --cache-dir, which may be NULL, that holds nothing but the cache. For g_free().
 */
char *cache_folder(const char *cache_dir);
MUST_CHECK bool cache_prepare(const WorkerOptions *options, Fault *fault);

/* Whether the dataset is there. If so, it counts as just used. */
bool cache_touch(const WorkerOptions *options, const char *name);
/* Removes the least recently used until so much more would fit, sparing the task's own. */
void cache_make_room(const WorkerOptions *options, uint64_t bytes, const json_t *task);
void cache_remove(const WorkerOptions *options, const char *name);
/* The names of the most recently used. */
json_t *cache_list(const WorkerOptions *options);

/* A file without a name, or -1; and naming it once it is whole. */
int cache_create(const WorkerOptions *options, Fault *fault);
MUST_CHECK bool cache_add(const WorkerOptions *options, int file, const char *name, Fault *fault);
