/* The process that owns the device. It runs one task at a time for its agent, and keeps the device
 * open and the last dataset on it. */
#pragma once

#include "worker/options.h"

/* Descriptors that it inherits. */
enum {
    EXECUTOR_CHANNEL = 3,
    EXECUTOR_MODEL_FILE,  /* in memory: all inputs but datasets, and then the result's payload */
    EXECUTOR_OUTPUT_FILE, /* on the disk: outputs that are large */
    EXECUTOR_CHECKPOINT_FILE, /* on the disk: the latest checkpoint, on its way out */
};

/* The agent's own descriptors of those files. */
typedef struct {
    int model;
    int output;
    int checkpoint;
} SharedFiles;

/* Serves until the agent closes the channel. Returns false if the device was of no use. */
bool executor_run(const WorkerOptions *options);
