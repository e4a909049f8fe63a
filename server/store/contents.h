/* The bytes of a model, a job's output or a task's checkpoint. They are read a chunk at a time, so
 * no lock is held for long, and each chunk is checked before it is handed out. */
#pragma once

#include "core/base/pace.h"
#include "server/store/store.h"

#define CONTENT_CHUNK_BYTES (1024 * 1024)

typedef struct Content Content;

Content *store_open_model(Store *store, const char *id, Fault *fault);
Content *store_open_output(Store *store, const char *job, Fault *fault);
Content *store_open_checkpoint(Store *store, const char *lease, Fault *fault);
void content_free(Content *content);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Content, content_free)

uint64_t content_size(const Content *content);
/* The chunk that starts at `offset`: a multiple of CONTENT_CHUNK_BYTES, below the size. */
GBytes *content_chunk(const Content *content, uint64_t offset, Fault *fault);
GBytes *content_whole(const Content *content, Fault *fault);
/* Checks every chunk from this offset on. */
MUST_CHECK bool content_verify(const Content *content, uint64_t from, const Pace *pace,
                               Fault *fault);
