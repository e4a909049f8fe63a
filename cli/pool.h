/* What takes several requests: getting a file onto the pool, and seeing a job through. */
#pragma once

#include "cli/client.h"

/* Sends a file to "/v1/datasets" or "/v1/models", under its own name unless given another.
 * `table` has the query's options for reading it, as strings, or is NULL. */
json_t *pool_store(Client *client, const char *collection, const char *file, const char *name,
                   const json_t *table, Fault *fault);
/* The dataset that holds this file, which is sent only if the server has none with its hash and
 * these options. */
json_t *pool_dataset(Client *client, const char *file, const json_t *table, Fault *fault);

/* Both return the job once it has ended, in whatever state, and outlast a restart of the server.
 * They print its warnings: those that it has at once, and the rest at its end.
 * During pool_run(), SIGINT or SIGTERM cancels the job and then ends the process. */
json_t *pool_run(Client *client, const json_t *spec, Fault *fault);
json_t *pool_wait(Client *client, const char *job_id, Fault *fault);

/* If it did not succeed, the fault says why. */
MUST_CHECK bool job_succeeded(const json_t *job, Fault *fault);

json_t *pool_cancel(Client *client, const char *job_id, Fault *fault);
/* Without a `format`, the name of the output file, which may be NULL, chooses one. */
GBytes *pool_export(Client *client, const char *model_id, const char *format, const char *output,
                    Fault *fault);
