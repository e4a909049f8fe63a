/* Owns the tasks, and knows whose turn it is.
 *
 * The owner with the fewest running tasks goes first, and of those the one served longest ago.
 * Among one owner's jobs the highest priority goes first, and then the oldest; but a job goes to
 * the back each time that it starts a task, so that one of many tasks starves no other. */
#pragma once

#include "server/queue/scheduler.h"

typedef struct Backlog Backlog;

Backlog *backlog_new(void);
void backlog_free(Backlog *backlog);

/* Copies what is recorded of the task, which is running if it has a lease. */
Task *backlog_add(Backlog *backlog, const Task *recorded);
void backlog_start(Backlog *backlog, Task *task);
void backlog_return(Backlog *backlog, Task *task);
/* Frees a running task. */
void backlog_remove(Backlog *backlog, Task *task);
void backlog_remove_job(Backlog *backlog, const char *id);

const GPtrArray *backlog_job_tasks(const Backlog *backlog, const char *id);
/* The highest that has been added, even if it has ended. */
unsigned backlog_last_part(const Backlog *backlog, const char *id);

/* Is asked about a job's next task. So many of the job's tasks could start, that one included. */
typedef bool TaskFits(void *context, const Task *task, size_t alike);

/* The first waiting task that fits, among those that ask for no back end, or for one whose
 * backend_bit() is in `backends`. It is the last for which `fits` returns true. Before them, `fits`
 * is shown the first few that wait for each other back end. */
Task *backlog_next(const Backlog *backlog, unsigned backends, TaskFits *fits, void *context);

/* The job's place among its owner's waiting jobs, from 1; or 0. */
size_t backlog_position(const Backlog *backlog, const char *id);
