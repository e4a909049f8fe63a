#include "worker/child.h"

#include <signal.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "accel/backends.h"
#include "accel/host.h"
#include "core/program/process.h"
#include "worker/resources.h"

#define CANCEL_GRACE (500 * G_TIME_SPAN_MILLISECOND)
#define EXIT_GRACE_MS 1000
#define SEND_TIMEOUT_S 5

/* Loading a large dataset is silent but uses the processor. So does a driver that spins on a dead
 * device, which is given up after so many hang timeouts. */
#define BUSY_SILENCE_FACTOR 20

/* The kernel's own answer to a full host or container would look like any other SIGKILL, and may
 * hit the agent too. So a task is stopped short of that. */
#define HOST_SHARE 0.9
/* Its memory is checked again before it could reach the limit at this rate. */
#define BYTES_PER_MICROSECOND 10000
#define MIN_MEMORY_CHECK_PAUSE (2 * G_TIME_SPAN_MILLISECOND)

bool child_start(Child *child, const WorkerOptions *options, const SharedFiles *files, Fault *fault)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
        return fault_errno(fault, "cannot start an executor");
    struct timeval timeout = {.tv_sec = SEND_TIMEOUT_S};
    setsockopt(ends[0], SOL_SOCKET, SO_SNDTIMEO, &timeout, sizeof timeout);

    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, options->command[0], "--executor", NULL);
    g_strv_builder_addv(builder, (const char **)options->command + 1);
    g_auto(GStrv) command = g_strv_builder_end(builder);

    const int ours[] = {ends[1], files->model, files->output, files->checkpoint};
    const int theirs[] = {EXECUTOR_CHANNEL, EXECUTOR_MODEL_FILE, EXECUTOR_OUTPUT_FILE,
                          EXECUTOR_CHECKPOINT_FILE};
    GPid pid = process_spawn(command, ours, theirs, G_N_ELEMENTS(ours), fault);
    close(ends[1]);
    if (!pid) {
        close(ends[0]);
        return false;
    }
    *child = (Child){
        .pid = pid,
        .channel = channel_open(ends[0]),
        .state = CHILD_STARTING,
        .hang_timeout = options->hang_timeout,
        .heard_at = g_get_monotonic_time(),
    };
    return true;
}

/* Returns its wait status. */
static int reap(Child *child, int timeout_ms)
{
    channel_close(&child->channel);
    int status = process_reap(child->pid, timeout_ms);
    child->pid = 0;
    return status;
}

void child_kill(Child *child)
{
    reap(child, 0);
}

void child_stop(Child *child)
{
    if (child->pid)
        reap(child, child->state == CHILD_IDLE ? EXIT_GRACE_MS : 0);
}

void child_limit_memory(Child *child, const json_t *device)
{
    child->memory_at_start = own_memory(child->pid);
    child->memory_limit = (uint64_t)(HOST_SHARE * (double)host_memory());
    uint64_t on_device = json_count(device, "memory_bytes");
    if (g_strcmp0(json_text(device, "backend"), BACKENDS[BACKEND_HOST].name) == 0)
        child->memory_limit = MIN(child->memory_limit, on_device);
}

int64_t child_check_delay(const Child *child)
{
    return child->pid && child->state == CHILD_RUNNING
               ? MAX(child->memory_check_at - g_get_monotonic_time(), 0)
               : INT64_MAX;
}

void child_run(Child *child, json_t *task)
{
    child->state = CHILD_RUNNING;
    child->heard_at = g_get_monotonic_time();
    channel_send(&child->channel, task);
}

void child_cancel(Child *child)
{
    if (!child->pid || child->state != CHILD_RUNNING)
        return;
    child->state = CHILD_CANCELLING;
    child->cancel_by = g_get_monotonic_time() + CANCEL_GRACE;
    channel_send(&child->channel, json_pack("{s:s}", "type", "cancel"));
}

void child_ask_for_checkpoint(Child *child)
{
    channel_send(&child->channel, json_pack("{s:s}", "type", "checkpoint"));
}

json_t *child_receive(Child *child)
{
    json_t *message = channel_receive(&child->channel, false);
    if (!message)
        return NULL;
    child->heard_at = g_get_monotonic_time();
    if (message_is(message, "ready") || message_is(message, "result") ||
        message_is(message, "failure"))
        child->state = CHILD_IDLE;
    return message;
}

static int64_t cpu_time_of(GPid pid)
{
    clockid_t clock;
    struct timespec time = {0};
    if (clock_getcpuclockid(pid, &clock) == 0)
        clock_gettime(clock, &time);
    return time.tv_sec * G_TIME_SPAN_SECOND + time.tv_nsec / 1000;
}

static bool is_hung(Child *child, int64_t now)
{
    int64_t cpu_time = cpu_time_of(child->pid);
    if (cpu_time != child->cpu_time) {
        child->cpu_time = cpu_time;
        child->computed_at = now;
    }
    return now - MAX(child->heard_at, child->computed_at) > child->hang_timeout ||
           now - child->heard_at > BUSY_SILENCE_FACTOR * child->hang_timeout;
}

static bool exceeds_memory(Child *child, int64_t now)
{
    if (child->state != CHILD_RUNNING || now < child->memory_check_at)
        return false;
    uint64_t used = own_memory(child->pid), most = child->memory_at_start + child->memory_limit;
    if (used > most)
        return true;
    child->memory_check_at =
        now + MAX((int64_t)(most - used) / BYTES_PER_MICROSECOND, MIN_MEMORY_CHECK_PAUSE);
    return false;
}

static bool explain_end(int status, Fault *fault)
{
    if (WIFEXITED(status) && WEXITSTATUS(status) == EXIT_NO_MEMORY)
        return fault_set(fault, ERR_OUT_OF_MEMORY,
                         "the job needs more memory than the worker's host will give");
    g_autofree char *end = process_end_text(status);
    fault_set(fault, ERR_EXECUTOR_CRASHED, "the executor %s", end);
    if (WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL)
        fault_advise(fault, "if the host ran out of memory, give the worker a lower --memory");
    return false;
}

bool child_check(Child *child, Fault *fault)
{
    int64_t now = g_get_monotonic_time();
    if (child->channel.closed)
        return explain_end(reap(child, 0), fault);
    if (exceeds_memory(child, now)) {
        child_kill(child);
        g_autofree char *limit = g_format_size_full(child->memory_limit, G_FORMAT_SIZE_IEC_UNITS);
        return fault_set(fault, ERR_OUT_OF_MEMORY,
                         "the job needs more than the worker's %s of memory", limit);
    }
    if (child->state == CHILD_CANCELLING && now > child->cancel_by) {
        child_kill(child);
        return fault_set(fault, ERR_EXECUTOR_HUNG, "the executor was slow to cancel");
    }
    if (child->state != CHILD_IDLE && is_hung(child, now)) {
        child_kill(child);
        return fault_set(fault, ERR_EXECUTOR_HUNG, "the executor was silent for %.1f s",
                         (double)(now - child->heard_at) / G_TIME_SPAN_SECOND);
    }
    return true;
}
