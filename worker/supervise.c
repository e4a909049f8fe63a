#include "core/wire/values.h"
#include "worker/cache.h"
#include "worker/state.h"

#define MAX_FAILED_STARTS 3
#define FIRST_BACKOFF (50 * G_TIME_SPAN_MILLISECOND)
#define MAX_BACKOFF G_TIME_SPAN_MINUTE

/* A broken worker fails quickly, and would otherwise go through the whole queue in moments. */
static void back_off(Agent *agent)
{
    agent->backoff = CLAMP(3 * agent->backoff, FIRST_BACKOFF, MAX_BACKOFF);
    agent->backoff_until = g_get_monotonic_time() + agent->backoff;
}

static void report_outcome(Agent *agent, json_t *outcome, int file)
{
    saver_clear(&agent->saver);
    report_start(&agent->report, agent->lease, outcome, file);
}

static void report_result(Agent *agent, json_t *result)
{
    bool on_disk = json_is_true(json_object_get(result, "on_disk"));
    agent->backoff = 0;
    json_object_set(result, "resumed", agent->resumed);
    report_outcome(agent, json_incref(result), on_disk ? agent->files.output : agent->files.model);
}

/* A job's own fault is no reason to keep the next job waiting. */
static void report_failure(Agent *agent, Fault why)
{
    if (why.kind == FAULT_DEVICE || why.kind == FAULT_INTERNAL || why.kind == FAULT_CANCELLED)
        back_off(agent);
    else
        agent->backoff = 0;
    if ((why.kind == FAULT_NO_MEMORY || why.error == ERR_DEVICE_TOO_SMALL) && !*why.advice)
        fault_advise(&why, "Use fewer rows, features or classes, or a worker with more memory.");
    report_outcome(agent, wire_failure(&why), agent->files.model);
}

void fail_task(Agent *agent, const Fault *why)
{
    child_cancel(&agent->executor);
    fetch_clear(&agent->fetch);
    report_failure(agent, *why);
}

bool start_executor(Agent *agent, Fault *fault)
{
    agent->status_due = 0;
    return child_start(&agent->executor, agent->options, &agent->files, fault);
}

/* Both mean wrong answers to the self-test: see diagnose_failed_audit() in executor.c. */
static bool deserves_quarantine(const Fault *failure)
{
    return failure->error == ERR_SELF_TEST_FAILED || failure->error == ERR_AUDIT_FAILED;
}

void quarantine(Agent *agent, const json_t *message)
{
    if (agent->quarantine)
        return;
    agent->quarantine = json_incref(json_object_get(message, "error"));
    g_warning("%s is quarantined: %s", agent->options->device,
              json_text(agent->quarantine, "detail"));
    child_kill(&agent->executor);
    agent->status_due = 0;
}

/* The executor has opened and tested the device. `failure` is zeros if that went well. */
static bool on_started(Agent *agent, json_t *message, const Fault *failure, Fault *fault)
{
    if (failure->kind && !deserves_quarantine(failure)) {
        *fault = *failure;
        return fault_prefix(fault, "cannot use device %s", agent->options->device);
    }
    json_t *device = json_object_get(message, "device");
    if (failure->kind)
        quarantine(agent, message);
    else if (!agent->device)
        g_message("%s is ready: %s", agent->options->device, json_text(device, "name"));
    child_limit_memory(&agent->executor, device);
    json_decref(agent->device);
    agent->device = json_incref(device);
    agent->failed_starts = 0;
    agent->status_due = 0;
    return true;
}

/* A damaged copy is this worker's fault, not the job's: the retry fetches a new one. */
static void discard_damaged_copies(const Agent *agent, Fault *failure)
{
    if (!agent->options->cache_bytes ||
        !(failure->error == ERR_DATASET_CORRUPT || failure->error == ERR_DATASET_VERSION ||
          failure->error == ERR_DATASET_MISSING))
        return;
    cache_remove(agent->options, json_text(agent->task, "train"));
    if (json_text(agent->task, "test"))
        cache_remove(agent->options, json_text(agent->task, "test"));
    failure->kind = FAULT_INTERNAL;
}

/* From a task that goes on. */
static void on_news(Agent *agent, json_t *message)
{
    if (message_is(message, "checkpoint")) {
        saver_take(&agent->saver, agent->lease, message, agent->files.checkpoint);
        if (agent->saver.report.outcome)
            agent->backoff = 0; /* a worker that makes progress is not broken */
        return;
    }
    json_t **member = message_is(message, "resumed") ? &agent->resumed : &agent->progress;
    json_decref(*member);
    *member = json_incref(json_object_get(message, json_text(message, "type")));
}

/* `was` is the executor's state when it sent the message. */
static bool on_message(Agent *agent, ChildState was, json_t *message, Fault *fault)
{
    Fault failure = {0};
    if (message_is(message, "failure") && !wire_failure_parse(message, &failure, fault))
        return false;
    json_t *rates = json_object_get(message, "rates");
    if (rates) {
        json_decref(agent->rates);
        agent->rates = json_incref(rates);
    }
    if (was == CHILD_STARTING)
        return on_started(agent, message, &failure, fault);
    if (agent->executor.state != CHILD_IDLE) {
        if (was == CHILD_RUNNING)
            on_news(agent, message);
        return true;
    }

    if (was != CHILD_RUNNING) {
        agent->status_due = 0;
    } else if (failure.kind) {
        discard_damaged_copies(agent, &failure);
        report_failure(agent, failure);
    } else {
        report_result(agent, message);
    }
    if (deserves_quarantine(&failure)) {
        quarantine(agent, message);
    } else if (failure.kind == FAULT_DEVICE || failure.kind == FAULT_NO_MEMORY) {
        g_warning("replacing the executor: %s", failure.message);
        child_kill(&agent->executor);
        return start_executor(agent, fault);
    }
    return true;
}

static bool keep_alive(Agent *agent, Fault *fault)
{
    ChildState was = agent->executor.state;
    if (child_check(&agent->executor, fault))
        return true;
    if (was == CHILD_STARTING && ++agent->failed_starts == MAX_FAILED_STARTS)
        return fault_prefix(fault, "cannot use device %s", agent->options->device);
    g_warning("%s; replacing it", fault->message);
    if (was == CHILD_RUNNING)
        fail_task(agent, fault);
    return start_executor(agent, fault);
}

bool supervise_executor(Agent *agent, Fault *fault)
{
    while (!agent->quarantine) {
        ChildState was = agent->executor.state;
        json_auto_t *message = child_receive(&agent->executor);
        if (!message)
            return keep_alive(agent, fault);
        if (!on_message(agent, was, message, fault))
            return false;
    }
    return true;
}
