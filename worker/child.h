/* Starts, watches and stops the agent's executor process. */
#pragma once

#include "worker/channel.h"
#include "worker/executor.h"

typedef enum {
    CHILD_STARTING, /* opening and testing the device */
    CHILD_IDLE,
    CHILD_RUNNING,
    CHILD_CANCELLING,
} ChildState;

/* Times are by the monotonic clock. */
typedef struct {
    GPid pid; /* 0: there is none */
    Channel channel;
    ChildState state;
    int64_t hang_timeout;
    int64_t heard_at;
    int64_t computed_at; /* when cpu_time last grew */
    int64_t cpu_time;
    int64_t cancel_by;
    uint64_t memory_limit; /* for tasks, beyond what it had when it was ready */
    uint64_t memory_at_start;
    int64_t memory_check_at;
} Child;

MUST_CHECK bool child_start(Child *child, const WorkerOptions *options, const SharedFiles *files,
                            Fault *fault);
/* Lets it exit if it is idle, and otherwise kills it. */
void child_stop(Child *child);
void child_kill(Child *child);

/* Call it when the child is ready, with the device that it has described. */
void child_limit_memory(Child *child, const json_t *device);
/* How long it may go without child_check(), in microseconds. */
int64_t child_check_delay(const Child *child);

/* Takes the task. */
void child_run(Child *child, json_t *task);
void child_cancel(Child *child);
/* A running task answers with a "checkpoint", unless it ends first. */
void child_ask_for_checkpoint(Child *child);
/* The next message, if one has arrived. "ready", "result" and "failure" leave the child idle. */
json_t *child_receive(Child *child);

/* Returns false, with the process gone, if it has crashed, hung, run out of memory or ignored a
 * cancellation. */
MUST_CHECK bool child_check(Child *child, Fault *fault);
