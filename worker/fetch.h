/* Brings what a task reads from the server, a few chunks at a time: its datasets into the cache,
 * and the rest end to end into the executor's model file. The task's `fetched` then says where. */
#pragma once

#include "worker/link.h"
#include "worker/options.h"

/* Starts as {0}, which has no task. */
typedef struct {
    const WorkerOptions *options;
    json_t *task;
    int model_file;

    int held[2]; /* its datasets in the cache, until it is cleared */
    size_t held_count;

    size_t input; /* the one being fetched */
    bool begun;
    int file;       /* where it goes, once begun */
    uint64_t start; /* in that file: the datasets come first, and leave it at 0 */
    uint64_t total, requested, received;
    int64_t retry_at;
} Fetch;

void fetch_start(Fetch *fetch, const WorkerOptions *options, json_t *task, int model_file);
void fetch_clear(Fetch *fetch);
/* Whether there is a task, and all of its inputs are here. */
bool fetch_is_done(const Fetch *fetch);

/* Moves on to the next input that is missing, and asks for what credit allows. */
MUST_CHECK bool fetch_request(Fetch *fetch, void *socket, Fault *fault);
/* For a message of type "data". */
MUST_CHECK bool fetch_accept(Fetch *fetch, const WireMessage *data, Fault *fault);
