#include "worker/agent.h"

#include <signal.h>
#include <sys/mman.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "core/wire/values.h"
#include "worker/child.h"
#include "worker/report.h"

#define BUSY_HEARTBEAT (200 * G_TIME_SPAN_MILLISECOND)
#define IDLE_HEARTBEAT G_TIME_SPAN_SECOND
#define MAX_FALSE_STARTS 3

typedef struct {
    const WorkerOptions *options;
    char *id;
    int signals;
    int model_file;
    Link link;
    Child executor;
    json_t *device;        /* once the first executor has described it */
    unsigned false_starts; /* executors in a row that died before they were ready */
    int64_t status_due;
    bool leaving;

    /* A lease's task first waits for the executor, then makes progress, then is reported. */
    char *lease;
    json_t *waiting_task;
    json_t *progress;
    Report report;
} Agent;

static void drop_lease(Agent *agent)
{
    child_cancel(&agent->executor);
    g_clear_pointer(&agent->lease, g_free);
    g_clear_pointer(&agent->waiting_task, json_decref);
    g_clear_pointer(&agent->progress, json_decref);
    report_clear(&agent->report);
    agent->status_due = 0;
}

static void obey(Agent *agent, const WireMessage *order)
{
    bool ours = order->lease && g_strcmp0(order->lease, agent->lease) == 0;
    if (g_str_equal(order->type, "task") && order->lease && !ours) {
        drop_lease(agent);
        agent->lease = g_strdup(order->lease);
        agent->waiting_task = json_incref(order->header);
        agent->status_due = g_get_monotonic_time() + BUSY_HEARTBEAT;
    } else if (g_str_equal(order->type, "release") && ours) {
        drop_lease(agent);
    } else if (g_str_equal(order->type, "stored") && ours) {
        json_int_t stored = json_integer_value(json_object_get(order->header, "offset"));
        report_credit(&agent->report, (uint64_t)stored);
    } else if (g_str_equal(order->type, "stop")) {
        agent->leaving = true;
    }
}

static bool hear_server(Agent *agent, void *socket, Fault *fault)
{
    for (;;) {
        g_auto(WireMessage) order = {0};
        if (!link_receive(socket, &order, fault))
            return fault_prefix(fault, "cannot work for %s", agent->options->server);
        if (!order.header)
            return true;
        obey(agent, &order);
    }
}

static bool start_executor(Agent *agent, Fault *fault)
{
    agent->status_due = 0;
    return child_start(&agent->executor, agent->options, agent->model_file, fault);
}

static bool greet_executor(Agent *agent, json_t *message, Fault *fault)
{
    if (!message_is(message, "ready")) {
        Fault failure;
        if (wire_failure_parse(message, &failure, fault))
            *fault = failure;
        return fault_prefix(fault, "cannot use device %s", agent->options->device);
    }
    json_t *device = json_object_get(message, "device");
    if (!agent->device)
        g_message("%s is ready: %s", agent->options->device, json_text(device, "name"));
    json_decref(agent->device);
    agent->device = json_incref(device);
    agent->false_starts = 0;
    agent->status_due = 0;
    return true;
}

/* `was` is the executor's state when it sent the message. */
static bool heed_executor(Agent *agent, ChildState was, json_t *message, Fault *fault)
{
    if (was == CHILD_STARTING)
        return greet_executor(agent, message, fault);
    if (message_is(message, "progress")) {
        if (was == CHILD_RUNNING) {
            json_decref(agent->progress);
            agent->progress = json_incref(json_object_get(message, "progress"));
        }
        return true;
    }

    if (was == CHILD_RUNNING)
        report_start(&agent->report, agent->lease, json_incref(message), agent->model_file);
    else
        agent->status_due = 0;
    if (g_strcmp0(json_text(message, "kind"), "device") != 0)
        return true;
    g_warning("replacing the executor: %s", json_text(json_object_get(message, "error"), "detail"));
    child_kill(&agent->executor);
    return start_executor(agent, fault);
}

static bool hear_executor(Agent *agent, Fault *fault)
{
    for (;;) {
        ChildState was = agent->executor.state;
        json_auto_t *message = child_receive(&agent->executor);
        if (!message)
            return true;
        if (!heed_executor(agent, was, message, fault))
            return false;
    }
}

static bool keep_executor_alive(Agent *agent, Fault *fault)
{
    ChildState was = agent->executor.state;
    if (child_check(&agent->executor, fault))
        return true;
    if (was == CHILD_STARTING && ++agent->false_starts == MAX_FALSE_STARTS)
        return fault_prefix(fault, "cannot use device %s", agent->options->device);
    g_warning("%s; replacing it", fault->message);
    if (was == CHILD_RUNNING)
        report_start(&agent->report, agent->lease, wire_failure(fault), agent->model_file);
    return start_executor(agent, fault);
}

static const char *state_name(const Agent *agent)
{
    if (agent->leaving)
        return "leaving";
    return !agent->lease && agent->executor.state == CHILD_IDLE ? "idle" : "busy";
}

/* Returns false if one is due and the socket cannot take it. */
static bool send_status(Agent *agent)
{
    int64_t now = g_get_monotonic_time();
    if (!agent->device || now < agent->status_due)
        return true;
    json_auto_t *status = json_pack(
        "{s:s, s:s, s:s, s:s*, s:O*, s:O, s:{s:o, s:i, s:i, s:b}}", "type", "status", "worker",
        agent->id, "state", state_name(agent), "lease", agent->lease, "progress", agent->progress,
        "device", agent->device, "about", "host", json_lenient_string(g_get_host_name()), "pid",
        getpid(), "executor_pid", agent->executor.pid, "local", agent->options->local_id != NULL);
    if (!link_send(agent->link.control, status, NULL))
        return false;
    agent->status_due = now + (agent->lease ? BUSY_HEARTBEAT : IDLE_HEARTBEAT);
    return true;
}

/* Sends what is due, then sleeps until there is news or it is time to look at the clock. */
static void speak_and_wait(Agent *agent)
{
    bool report_held_up = !report_send(&agent->report, agent->link.bulk);
    bool status_held_up = !send_status(agent);
    zmq_pollitem_t items[] = {
        {.fd = agent->signals, .events = ZMQ_POLLIN},
        {.fd = agent->executor.channel.socket, .events = ZMQ_POLLIN},
        {.socket = agent->link.control, .events = ZMQ_POLLIN | (status_held_up ? ZMQ_POLLOUT : 0)},
        {.socket = agent->link.bulk, .events = ZMQ_POLLIN | (report_held_up ? ZMQ_POLLOUT : 0)},
    };
    bool busy = agent->lease || agent->executor.state != CHILD_IDLE;
    zmq_poll(items, G_N_ELEMENTS(items),
             (busy ? BUSY_HEARTBEAT : IDLE_HEARTBEAT) / G_TIME_SPAN_MILLISECOND);
    agent->leaving |= items[0].revents != 0;
}

static bool serve(Agent *agent, Fault *fault)
{
    while (!agent->leaving) {
        if (agent->waiting_task && agent->executor.state == CHILD_IDLE) {
            child_run(&agent->executor, g_steal_pointer(&agent->waiting_task));
            agent->progress = json_pack("{s:s}", "stage", "loading");
        }
        speak_and_wait(agent);
        if (!hear_server(agent, agent->link.bulk, fault) ||
            !hear_server(agent, agent->link.control, fault) || !hear_executor(agent, fault) ||
            !keep_executor_alive(agent, fault))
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

bool agent_run(const WorkerOptions *options, Fault *fault)
{
    Agent agent = {
        .options = options,
        .signals = catch_stop_signals(),
        .model_file = memfd_create("model", MFD_CLOEXEC),
    };
    if (agent.signals < 0 || agent.model_file < 0)
        return fault_errno(fault, "cannot start");
    agent.id = options->local_id ? g_strdup(options->local_id) : g_uuid_string_random();

    bool served = link_open(&agent.link, options->server, fault) && start_executor(&agent, fault) &&
                  serve(&agent, fault);

    agent.leaving = true;
    agent.status_due = 0;
    send_status(&agent);
    child_stop(&agent.executor);
    drop_lease(&agent);
    link_close(&agent.link);
    json_decref(agent.device);
    g_free(agent.id);
    close(agent.model_file);
    close(agent.signals);
    return served;
}
