/* The executor's side of checkpoints: it begins a task at the last one, and writes another whenever
 * the agent asks. Neither can make the task fail. */
#pragma once

#include "core/train/checkpoint.h"
#include "worker/channel.h"

typedef struct {
    Channel *agent;
    Checkpoint *checkpoint;
    bool resumed;
    int64_t answer_by; /* by the monotonic clock; 0 unless the agent has asked */
} TaskSaving;

TaskSaving task_saving_begin(Channel *agent, const json_t *task);
void task_saving_clear(TaskSaving *saving);

void task_saving_ask(TaskSaving *saving);
/* Call it from the job's monitor. It answers the agent once the running fits have. */
void task_saving_advance(TaskSaving *saving);
