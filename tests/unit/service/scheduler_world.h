/* A scheduler whose port only notes what it is asked. */
#pragma once

#include "tests/unit/service/testing.h"

/* A lease's token is its job's id and a number. */
static struct {
    Scheduler *scheduler;
    int64_t now;
    int64_t seq;
    GString *log; /* what the port was asked, since it was last checked */
    bool disk_full;
} world;

static inline char *lease(G_GNUC_UNUSED void *context, const Task *task, const Worker *worker)
{
    if (world.disk_full)
        return NULL;
    g_string_append_printf(world.log, "%s>%s ", task->job, worker->id);
    return g_strdup_printf("%s%d", task->job, (int)++world.seq);
}

static inline bool record(const char *what, const Task *task)
{
    if (!world.disk_full)
        g_string_append_printf(world.log, "%s:%s ", what, task->job);
    return !world.disk_full;
}

static inline bool requeue(G_GNUC_UNUSED void *context, const Task *task,
                           G_GNUC_UNUSED const Fault *why)
{
    return record("requeue", task);
}

static inline bool give_up(G_GNUC_UNUSED void *context, const Task *task,
                           G_GNUC_UNUSED const Fault *why)
{
    return record("fail", task);
}

static inline void start(bool cpu_expected)
{
    world.scheduler = scheduler_new(&(SchedulerRules){TIMEOUT, cpu_expected},
                                    &(SchedulerPort){NULL, lease, requeue, give_up}, world.now);
    world.log = g_string_new(NULL);
    world.disk_full = false;
}

static inline int stop(G_GNUC_UNUSED void **state)
{
    scheduler_free(world.scheduler);
    g_string_free(world.log, true);
    return 0;
}

#define expect(effects)                                                                            \
    do {                                                                                           \
        scheduler_step(world.scheduler, world.now);                                                \
        assert_string_equal(g_strchomp(world.log->str), effects);                                  \
        g_string_truncate(world.log, 0);                                                           \
    } while (0)

static inline Task *task_of(const char *job)
{
    return scheduler_job_tasks(world.scheduler, job)->pdata[0];
}

static inline void add(const char *job, Task task)
{
    task.job = (char *)job;
    task.owner = task.owner ? task.owner : "owner";
    task.seq = ++world.seq;
    scheduler_add(world.scheduler, &task, world.now);
}

static inline void idle(const char *id)
{
    Worker status = worker_named(id);
    scheduler_hear(world.scheduler, &status, world.now);
}

static inline void busy(const char *id, const char *token)
{
    Worker status = worker_named(id);
    status.idle = false;
    status.lease = (char *)token;
    scheduler_hear(world.scheduler, &status, world.now);
}

static inline void fails(const char *job, FaultKind kind)
{
    Fault why = fault_of(kind);
    scheduler_attempt_failed(world.scheduler, task_of(job), &why, world.now);
}

static inline void pass_time(int64_t span)
{
    for (int64_t end = world.now + span; world.now < end;)
        scheduler_step(world.scheduler, world.now += SECOND);
}

static inline void assert_waits(const char *job, const char *code, int position)
{
    json_auto_t *why = scheduler_why_waiting(world.scheduler, task_of(job));
    assert_string_equal(json_text(why, "code"), code);
    assert_int_equal(json_integer_value(json_object_get(why, "position")), position);
}

#define RULE(name) cmocka_unit_test_teardown(name, stop)
