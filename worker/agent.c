#include "worker/agent.h"

#include <signal.h>
#include <sys/mman.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <unistd.h>

#include "accel/sizes.h"
#include "core/wire/values.h"
#include "worker/cache.h"
#include "worker/state.h"

#define BUSY_HEARTBEAT (200 * G_TIME_SPAN_MILLISECOND)
#define IDLE_HEARTBEAT G_TIME_SPAN_SECOND
/* For the last checkpoint of a task that is handed back. A server waits 5 s for its workers. */
#define SAVING_PATIENCE (4 * G_TIME_SPAN_SECOND)

/* The model file keeps this much memory between jobs: touching fresh pages costs more than the
 * copy itself. */
#define KEPT_BYTES (64 << 20)
#define SHRINK_BYTES (64 << 20)

static int64_t busy_time(const Agent *agent)
{
    return agent->busy_time + (agent->lease ? g_get_monotonic_time() - agent->leased_at : 0);
}

/* Returns true once the file fits. Freeing gigabytes at once would hold up the heartbeat. */
static bool shrink_towards(int file, off_t size)
{
    struct stat about;
    if (fstat(file, &about) < 0 || about.st_size <= size)
        return true;
    off_t next = MAX(about.st_size - SHRINK_BYTES, size);
    return ftruncate(file, next) < 0 || next == size;
}

/* An executor that is being cancelled may still write to the files. */
static bool can_release_files(const Agent *agent)
{
    return agent->files_stale &&
           !(agent->executor.pid && agent->executor.state == CHILD_CANCELLING);
}

static void release_files(Agent *agent)
{
    if (can_release_files(agent) && shrink_towards(agent->files.model, KEPT_BYTES) &&
        shrink_towards(agent->files.output, 0) && shrink_towards(agent->files.checkpoint, 0))
        agent->files_stale = false;
}

static void drop_lease(Agent *agent)
{
    agent->files_stale = true;
    agent->busy_time = busy_time(agent);
    child_cancel(&agent->executor);
    g_clear_pointer(&agent->lease, g_free);
    g_clear_pointer(&agent->task, json_decref);
    g_clear_pointer(&agent->progress, json_decref);
    g_clear_pointer(&agent->resumed, json_decref);
    fetch_clear(&agent->fetch);
    saver_clear(&agent->saver);
    report_clear(&agent->report);
    agent->status_due = 0;
}

static void take_lease(Agent *agent, const WireMessage *order)
{
    drop_lease(agent);
    agent->lease = g_strdup(order->lease);
    agent->task = json_incref(order->header);
    agent->leased_at = g_get_monotonic_time();
    agent->status_due = agent->leased_at + BUSY_HEARTBEAT;
    fetch_start(&agent->fetch, agent->options, agent->task, agent->files.model);
}

/* Another worker may have the room that this one lacks. If none has, the retries run out. */
static void fail_to_fetch(Agent *agent, Fault *why)
{
    why->kind = FAULT_INTERNAL;
    g_warning("giving a task up: %s", why->message);
    fail_task(agent, why);
}

static void handle_lease_order(Agent *agent, const WireMessage *order)
{
    Fault why;
    if (g_str_equal(order->type, "release")) {
        drop_lease(agent);
    } else if (json_count(order->header, "checkpoint")) {
        saver_hear(&agent->saver, order);
    } else if (g_str_equal(order->type, "stored")) {
        report_credit(&agent->report, json_count(order->header, "offset"));
    } else if (g_str_equal(order->type, "data") && !fetch_accept(&agent->fetch, order, &why)) {
        fail_to_fetch(agent, &why);
    }
}

static void begin_to_leave(Agent *agent)
{
    if (!agent->leave_by)
        agent->leave_by = g_get_monotonic_time() + SAVING_PATIENCE;
}

static bool resume(Agent *agent, Fault *fault)
{
    agent->drain_by = 0;
    agent->status_due = 0;
    saver_carry_on(&agent->saver);
    if (!agent->quarantine)
        return true;
    g_clear_pointer(&agent->quarantine, json_decref);
    return start_executor(agent, fault);
}

static bool handle_order(Agent *agent, const WireMessage *order, Fault *fault)
{
    if (order->lease && g_strcmp0(order->lease, agent->lease) == 0) {
        handle_lease_order(agent, order);
    } else if (g_str_equal(order->type, "task") && order->lease) {
        take_lease(agent, order);
    } else if (g_str_equal(order->type, "drain")) {
        double deadline_s = json_number(order->header, "deadline_s");
        agent->drain_by = g_get_monotonic_time() + (int64_t)(deadline_s * G_TIME_SPAN_SECOND);
        agent->status_due = agent->saver.due = 0;
    } else if (g_str_equal(order->type, "quarantine")) {
        quarantine(agent, order->header);
    } else if (g_str_equal(order->type, "resume")) {
        return resume(agent, fault);
    } else if (g_str_equal(order->type, "stop")) {
        begin_to_leave(agent);
    } else if (g_str_equal(order->type, "revoked")) {
        return fault_set(fault, ERR_KEY_REFUSED, "the server has revoked this key");
    }
    return true;
}

static bool receive_orders(Agent *agent, void *socket, Fault *fault)
{
    for (;;) {
        g_auto(Arrival) arrival = {0};
        if (!link_receive(socket, &arrival, fault))
            return fault_prefix(fault, "cannot work for %s", agent->options->server);
        if (!arrival.message.header)
            return true;
        if (!handle_order(agent, &arrival.message, fault))
            return false;
    }
}

/* Asks for the task's last checkpoint. Returns true once the server has that or the task's outcome,
 * or if it will not get them in time. */
static bool may_hand_back(Agent *agent, int64_t by)
{
    return (saver_finish(&agent->saver) && !agent->report.outcome) || !link_is_up(&agent->link) ||
           g_get_monotonic_time() >= by;
}

static bool is_drained(Agent *agent)
{
    return agent->drain_by && g_get_monotonic_time() >= agent->drain_by &&
           may_hand_back(agent, agent->drain_by + SAVING_PATIENCE);
}

static void advance_task(Agent *agent)
{
    if (!agent->lease || agent->report.outcome)
        return;
    Fault why;
    if (agent->quarantine || is_drained(agent)) {
        fault_set(&why, ERR_WORKER_DRAINED, "the worker was taken out of service");
        fail_task(agent, &why);
        return;
    }
    saver_advance(&agent->saver, &agent->executor);
    if (agent->executor.state != CHILD_IDLE || agent->files_stale)
        return;
    if (!fetch_request(&agent->fetch, agent->link.bulk.socket, &why)) {
        fail_to_fetch(agent, &why);
    } else if (fetch_is_done(&agent->fetch)) {
        child_run(&agent->executor, json_incref(agent->task));
        saver_start(&agent->saver, agent->options, agent->task);
        agent->progress = json_pack("{s:s}", "stage", "loading");
        g_clear_pointer(&agent->cached, json_decref);
    }
}

static const char *state_name(const Agent *agent)
{
    if (agent->leaving)
        return "leaving";
    if (agent->quarantine)
        return "quarantined";
    if (agent->drain_by)
        return agent->lease ? "draining" : "drained";
    bool ready = g_get_monotonic_time() >= agent->backoff_until;
    return !agent->lease && agent->executor.state == CHILD_IDLE && ready ? "idle" : "busy";
}

static json_t *about_json(const Agent *agent, int64_t now)
{
    return json_pack("{s:o, s:i, s:i, s:b, s:f, s:f, s:O?}", "host",
                     json_lenient_string(g_get_host_name()), "pid", getpid(), "executor_pid",
                     agent->executor.pid, "local", agent->options->local_id != NULL, "busy_s",
                     (double)busy_time(agent) / G_TIME_SPAN_SECOND, "connected_s",
                     (double)(now - agent->started_at) / G_TIME_SPAN_SECOND, "error",
                     agent->quarantine);
}

/* Returns false if one is due and the socket cannot take it. */
static bool send_status(Agent *agent)
{
    int64_t now = g_get_monotonic_time();
    if (!agent->device || now < agent->status_due)
        return true;
    if (!agent->cached && agent->options->cache_bytes)
        agent->cached = cache_list(agent->options);
    json_auto_t *status =
        json_pack("{s:s, s:s, s:s, s:s*, s:O*, s:O*, s:O*, s:O, s:O*, s:o}", "type", "status",
                  "worker", agent->id, "state", state_name(agent), "lease", agent->lease,
                  "progress", agent->progress, "resumed", agent->resumed, "cached", agent->cached,
                  "device", agent->device, "rates", agent->rates, "about", about_json(agent, now));
    if (!link_send(agent->link.control.socket, status, NULL))
        return false;
    agent->status_due =
        now + (agent->lease || now < agent->backoff_until ? BUSY_HEARTBEAT : IDLE_HEARTBEAT);
    return true;
}

/* Sends what is due, then sleeps until there is news or it is time to look at the clock. */
static void send_and_wait(Agent *agent)
{
    bool status_held_up = !send_status(agent);
    bool report_held_up = !report_send(&agent->report, agent->link.bulk.socket) ||
                          !report_send(&agent->saver.report, agent->link.bulk.socket);
    zmq_pollitem_t items[] = {
        {.fd = agent->signals, .events = agent->leave_by ? 0 : ZMQ_POLLIN},
        {.fd = agent->executor.channel.socket, .events = ZMQ_POLLIN},
        {.socket = agent->link.control.events, .events = ZMQ_POLLIN},
        {.socket = agent->link.bulk.events, .events = ZMQ_POLLIN},
        {.socket = agent->link.control.socket,
         .events = ZMQ_POLLIN | (status_held_up ? ZMQ_POLLOUT : 0)},
        {.socket = agent->link.bulk.socket,
         .events = ZMQ_POLLIN | (report_held_up ? ZMQ_POLLOUT : 0)},
    };
    bool busy = agent->lease || agent->backoff || agent->executor.state != CHILD_IDLE ||
                !link_is_up(&agent->link);
    int64_t pause =
        MIN(busy ? BUSY_HEARTBEAT : IDLE_HEARTBEAT, child_check_delay(&agent->executor));
    if (can_release_files(agent))
        pause = 0;
    zmq_poll(items, G_N_ELEMENTS(items), (long)divide_up(pause, G_TIME_SPAN_MILLISECOND));
    if (items[0].revents)
        begin_to_leave(agent);
}

static bool serve(Agent *agent, Fault *fault)
{
    while (!agent->leave_by || !may_hand_back(agent, agent->leave_by)) {
        release_files(agent);
        advance_task(agent);
        send_and_wait(agent);
        if (!receive_orders(agent, agent->link.bulk.socket, fault) ||
            !receive_orders(agent, agent->link.control.socket, fault) ||
            !link_check(&agent->link, fault) || !supervise_executor(agent, fault))
            return false;
    }
    return true;
}

/* Call it before any thread starts: they inherit the mask. */
static int catch_stop_signals(void)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGTERM);
    sigaddset(&signals, SIGINT);
    sigprocmask(SIG_BLOCK, &signals, NULL);
    return signalfd(-1, &signals, SFD_CLOEXEC);
}

static char *new_worker_id(void)
{
    return g_strdup_printf("worker_%08x%08x%08x", g_random_int(), g_random_int(), g_random_int());
}

static void leave(Agent *agent)
{
    agent->leaving = true;
    agent->status_due = 0;
    send_status(agent);
    child_stop(&agent->executor);
    drop_lease(agent);
    link_close(&agent->link);
    json_decref(agent->device);
    json_decref(agent->rates);
    json_decref(agent->quarantine);
    json_decref(agent->cached);
    g_free(agent->id);
    close(agent->files.model);
    close(agent->files.output);
    close(agent->files.checkpoint);
    close(agent->signals);
}

bool agent_run(const WorkerOptions *options, Fault *fault)
{
    Agent agent = {
        .options = options,
        .signals = catch_stop_signals(),
        .files.model = memfd_create("model", MFD_CLOEXEC),
        .started_at = g_get_monotonic_time(),
    };
    if (agent.signals < 0 || agent.files.model < 0)
        return fault_errno(fault, "cannot start");
    agent.files.output = cache_create(options, fault);
    agent.files.checkpoint = cache_create(options, fault);
    if (agent.files.output < 0 || agent.files.checkpoint < 0)
        return false;
    agent.id = options->local_id ? g_strdup(options->local_id) : new_worker_id();

    bool served = link_open(&agent.link, options, fault) && start_executor(&agent, fault) &&
                  serve(&agent, fault);
    leave(&agent);
    return served;
}
