/* Where the executor leaves a task's model or output for the agent to send. */
#pragma once

#include <glib.h>

#include "core/base/sink.h"

/* Starts as {0} for each task. */
typedef struct {
    uint64_t size;
    bool on_disk; /* in EXECUTOR_OUTPUT_FILE, or else in EXECUTOR_MODEL_FILE */
} Payload;

/* For what is whole in memory already. */
MUST_CHECK bool payload_set(Payload *payload, GBytes *bytes, Fault *fault);
/* For an output of any size. It goes to the disk once it outgrows a chunk. */
Sink payload_sink(Payload *payload);
