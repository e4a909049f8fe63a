/* Where the executor leaves a task's output and then its model, for the agent to send. */
#pragma once

#include <glib.h>

#include "core/base/sink.h"

/* Starts as {0} for each task. */
typedef struct {
    uint64_t size;
    uint64_t model_start; /* 0 without a model */
    bool on_disk;         /* in EXECUTOR_OUTPUT_FILE, or else in EXECUTOR_MODEL_FILE */
} Payload;

MUST_CHECK bool payload_add_model(Payload *payload, GBytes *model, Fault *fault);
/* For an output of any size. It goes to the disk once it outgrows a chunk. */
Sink payload_sink(Payload *payload);
