/* A model or an output while it is written. A small one is held in memory, to go into the database
 * with its row. A large one goes to a file, which has no name until it is whole. No lock is held
 * meanwhile, and a draft belongs to one thread. After a fault, it can only be freed. */
#pragma once

#include "server/store/contents.h"

/* The most that goes into the database. */
#define SMALL_CONTENT_BYTES (4 * CONTENT_CHUNK_BYTES)

typedef struct Draft Draft;

Draft *draft_new(Store *store);
/* Removes the file, unless its row has been committed. */
void draft_free(Draft *draft);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Draft, draft_free)

uint64_t draft_size(const Draft *draft);
/* A file stops at store_result_room(). */
MUST_CHECK bool draft_append(Draft *draft, const void *bytes, size_t size, Fault *fault);
/* After the last bytes: puts a file safely on the disk. */
MUST_CHECK bool draft_seal(Draft *draft, Fault *fault);
/* Part of a transaction, after sealing. Returns the content's name. */
const char *draft_insert(const Draft *draft, Db *db);
