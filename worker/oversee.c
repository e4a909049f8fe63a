#include "core/wire/values.h"
#include "worker/cache.h"
#include "worker/state.h"

#define MAX_FALSE_STARTS 3
#define FIRST_REST (50 * G_TIME_SPAN_MILLISECOND)
#define LONGEST_REST G_TIME_SPAN_MINUTE
#define MEMORY_ADVICE "Use fewer rows, features or classes, or a worker with more memory."

/* A broken worker fails quickly, and would otherwise go through the whole queue in moments. */
static void rest_after_failure(Agent *agent)
{
    agent->rest = CLAMP(3 * agent->rest, FIRST_REST, LONGEST_REST);
    agent->rest_until = g_get_monotonic_time() + agent->rest;
}

static bool failed_with(const json_t *message, ErrorCode error)
{
    return error_of_code(json_text(json_object_get(message, "error"), "code")) == error;
}

static bool is_kind(const json_t *message, const char *kind)
{
    return g_strcmp0(json_text(message, "kind"), kind) == 0;
}

/* Takes the task's result or failure. A job's own fault is no reason to keep the next waiting. */
static void conclude(Agent *agent, json_t *outcome)
{
    if (is_kind(outcome, "device") || is_kind(outcome, "internal") || is_kind(outcome, "cancelled"))
        rest_after_failure(agent);
    else
        agent->rest = 0;
    json_t *error = json_object_get(outcome, "error");
    bool too_large = is_kind(outcome, "no_memory") || failed_with(outcome, ERR_DEVICE_TOO_SMALL);
    if (too_large && !json_object_get(error, "advice"))
        json_object_set_new(error, "advice", json_string(MEMORY_ADVICE));
    bool on_disk = json_is_true(json_object_get(outcome, "on_disk"));
    report_start(&agent->report, agent->lease, outcome,
                 on_disk ? agent->output_file : agent->model_file);
}

void fail_task(Agent *agent, const Fault *why)
{
    child_cancel(&agent->executor);
    fetch_clear(&agent->fetch);
    conclude(agent, wire_failure(why));
}

bool start_executor(Agent *agent, Fault *fault)
{
    agent->status_due = 0;
    return child_start(&agent->executor, agent->options, agent->model_file, agent->output_file,
                       fault);
}

/* Both mean wrong answers to the self-test: see weigh_audit() in executor.c. */
static bool deserves_quarantine(const json_t *message)
{
    return failed_with(message, ERR_SELF_TEST_FAILED) || failed_with(message, ERR_AUDIT_FAILED);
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

static bool greet(Agent *agent, json_t *message, Fault *fault)
{
    if (!message_is(message, "ready") && !deserves_quarantine(message)) {
        Fault failure;
        if (wire_failure_parse(message, &failure, fault))
            *fault = failure;
        return fault_prefix(fault, "cannot use device %s", agent->options->device);
    }
    json_t *device = json_object_get(message, "device");
    if (deserves_quarantine(message))
        quarantine(agent, message);
    else if (!agent->device)
        g_message("%s is ready: %s", agent->options->device, json_text(device, "name"));
    child_limit_memory(&agent->executor, device);
    json_decref(agent->device);
    agent->device = json_incref(device);
    agent->false_starts = 0;
    agent->status_due = 0;
    return true;
}

/* A damaged copy is this worker's fault, not the job's: the retry fetches a new one. */
static void discard_damaged_copies(const Agent *agent, json_t *failure)
{
    if (!agent->options->cache_bytes ||
        !(failed_with(failure, ERR_DATASET_CORRUPT) || failed_with(failure, ERR_DATASET_VERSION) ||
          failed_with(failure, ERR_DATASET_MISSING)))
        return;
    cache_remove(agent->options, json_text(agent->task, "train"));
    if (json_text(agent->task, "test"))
        cache_remove(agent->options, json_text(agent->task, "test"));
    json_object_set_new(failure, "kind", json_string("internal"));
}

/* `was` is the executor's state when it sent the message. */
static bool heed(Agent *agent, ChildState was, json_t *message, Fault *fault)
{
    if (was == CHILD_STARTING)
        return greet(agent, message, fault);
    if (message_is(message, "progress")) {
        if (was == CHILD_RUNNING) {
            json_decref(agent->progress);
            agent->progress = json_incref(json_object_get(message, "progress"));
        }
        return true;
    }

    if (was == CHILD_RUNNING) {
        discard_damaged_copies(agent, message);
        conclude(agent, json_incref(message));
    } else {
        agent->status_due = 0;
    }
    if (deserves_quarantine(message)) {
        quarantine(agent, message);
    } else if (is_kind(message, "device") || is_kind(message, "no_memory")) {
        g_warning("replacing the executor: %s",
                  json_text(json_object_get(message, "error"), "detail"));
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
    if (was == CHILD_STARTING && ++agent->false_starts == MAX_FALSE_STARTS)
        return fault_prefix(fault, "cannot use device %s", agent->options->device);
    g_warning("%s; replacing it", fault->message);
    if (was == CHILD_RUNNING)
        fail_task(agent, fault);
    return start_executor(agent, fault);
}

bool oversee_executor(Agent *agent, Fault *fault)
{
    while (!agent->quarantine) {
        ChildState was = agent->executor.state;
        json_auto_t *message = child_receive(&agent->executor);
        if (!message)
            return keep_alive(agent, fault);
        if (!heed(agent, was, message, fault))
            return false;
    }
    return true;
}
