#include "worker/executor.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "accel/host.h"
#include "core/gram/self_test.h"
#include "core/program/device.h"
#include "core/program/heap.h"
#include "core/run/job_run.h"
#include "core/wire/values.h"
#include "worker/channel.h"
#include "worker/input.h"
#include "worker/measure.h"
#include "worker/payload.h"
#include "worker/resources.h"
#include "worker/task_inputs.h"
#include "worker/task_saving.h"

#define IDLE_CHECK_MS 1000
#define PROGRESS_INTERVAL (50 * G_TIME_SPAN_MILLISECOND)

typedef struct {
    const WorkerOptions *options;
    Channel agent;
    Accel *accel;
    DeviceRates rates;
    Workspace *workspace;
    Input train, test;
    Payload payload;
    TaskSaving saving;
    JobProgress progress;
    int64_t next_progress;
    bool cancelled;
} Executor;

static void close_input(Executor *executor, Input *input)
{
    if (input == &executor->train)
        workspace_forget(executor->workspace);
    input_close(input);
}

/* A damaged file is closed, and whatever the workspace derived from it is dropped. */
static bool verify_input(Executor *executor, Input *input, Fault *fault)
{
    if (input_verify(input, executor->accel->host_threads, fault))
        return true;
    close_input(executor, input);
    return false;
}

static bool proceed(void *context, const JobProgress *progress)
{
    Executor *executor = context;
    executor->progress = *progress;
    int64_t now = g_get_monotonic_time();
    if (now >= executor->next_progress) {
        executor->next_progress = now + PROGRESS_INTERVAL;
        channel_send(&executor->agent, json_pack("{s:s, s:o}", "type", "progress", "progress",
                                                 job_progress_json(progress)));
        json_auto_t *order = channel_receive(&executor->agent, false);
        executor->cancelled |= message_is(order, "cancel") || executor->agent.closed;
        if (message_is(order, "checkpoint"))
            task_saving_ask(&executor->saving);
    }
    task_saving_advance(&executor->saving);
    return !executor->cancelled;
}

static bool keep_joining(void *executor, Fault *fault)
{
    return proceed(executor, &(JobProgress){.stage = "loading"}) ||
           fault_set(fault, ERR_CANCELLED, "the job was cancelled");
}

/* A NULL name closes it. */
static bool open_input(Executor *executor, Input *input, const char *name, Fault *fault)
{
    if (!input_is(input, name)) {
        close_input(executor, input);
        /* Or what earlier jobs freed would count against this one's memory. */
        heap_return_memory(executor->accel->info.memory_bytes);
        DatasetOptions joining = {executor->options->cache_dir, .pace = {keep_joining, executor}};
        if (name && !input_open(input, executor->options->dataset_dir, name, &joining, fault))
            return false;
    }
    return verify_input(executor, input, fault);
}

static void reset_peak_memory(void)
{
    int file = open("/proc/self/clear_refs", O_WRONLY | O_CLOEXEC);
    if (file < 0)
        return;
    if (write(file, "5", 1) < 0)
        g_debug("the peak resident memory will include earlier jobs");
    close(file);
}

static json_t *peak_memory_json(void)
{
    static const char FIELD[] = "VmHWM:";
    g_autofree char *status = NULL;
    g_file_get_contents("/proc/self/status", &status, NULL, NULL);
    const char *field = status ? strstr(status, FIELD) : NULL;
    return field ? json_integer(1024 * strtoll(field + strlen(FIELD), NULL, 10)) : json_null();
}

static json_t *result_json(const Executor *executor, const JobOutcome *outcome, double open_s)
{
    json_t *progress = executor->progress.stage ? job_progress_json(&executor->progress) : NULL;
    return json_pack("{s:s, s:I, s:I, s:b, s:O*, s:O, s:O*, s:o?, s:s, s:f, s:f, s:o, s:o}", "type",
                     "result", "payload_bytes", (json_int_t)executor->payload.size, "model_start",
                     (json_int_t)executor->payload.model_start, "on_disk",
                     executor->payload.on_disk, "description", outcome->description, "result",
                     outcome->result, "warnings", outcome->warnings, "progress", progress,
                     "precision", outcome->precision == ACCEL_FLOAT64 ? "float64" : "float32",
                     "load_s", open_s + outcome->load_s, "train_s", outcome->train_s,
                     "peak_memory_bytes", peak_memory_json(), "rates",
                     rates_json(&executor->rates));
}

static bool perform(Executor *executor, JobSpec *spec, json_t *order, JobOutcome *outcome,
                    Fault *fault)
{
    g_autoptr(GPtrArray) models = task_lend_models(order, spec, fault);
    if (!models)
        return false;
    const JobTask task = {
        .spec = spec,
        .train = executor->train.dataset,
        .test = executor->test.dataset,
        .monitor = {proceed, executor},
        .output = payload_sink(&executor->payload),
        .checkpoint = executor->saving.checkpoint,
        .part = json_count(order, "part"),
        .part_results = json_object_get(order, "outcomes"),
    };
    return task_run(executor->workspace, &task, outcome, fault);
}

/* A failed audit alone proves nothing against the device: a job's numbers can defeat any. So the
 * device is asked for known answers, in the state that it is in. */
static bool diagnose_failed_audit(Executor *executor, Fault *fault)
{
    if (fault->error != ERR_AUDIT_FAILED)
        return false;
    workspace_forget(executor->workspace);
    Fault test;
    if (device_self_test(executor->accel, &test)) {
        fault_set(fault, ERR_AUDIT_DISPUTED,
                  "the job's numbers seem too extreme to compute with, as the device passes its "
                  "self-test: %s",
                  fault->message);
        return fault_advise(fault,
                            "Scale the features, narrow the range of the weights, bring c and "
                            "gamma nearer to 1, or use precision \"float64\".");
    }
    if (test.error == ERR_SELF_TEST_FAILED)
        return fault_prefix(fault, "%s", test.message);
    *fault = test;
    return false;
}

/* By the work that it did, not by what was expected: a hard job says nothing against a device. */
static void learn_from(Executor *executor, const JobSpec *spec, const JobOutcome *outcome)
{
    double counted = json_number(outcome->result, "kernel_evaluations");
    if (counted == 0 || executor->saving.resumed)
        return;
    JobNeeds needs = job_needs(spec, executor->train.dataset);
    needs.float64 = outcome->precision == ACCEL_FLOAT64;
    if (needs.work.kernel_values > 0)
        rates_correct(&executor->rates,
                      job_seconds(&needs, counted / needs.work.kernel_values, &executor->rates),
                      outcome->load_s + outcome->train_s);
}

static bool run_task(Executor *executor, json_t *task, Fault *fault)
{
    int64_t started = g_get_monotonic_time();
    errno = 0; /* see exit_when_memory_ends() */
    executor->cancelled = false;
    executor->payload = (Payload){0};
    executor->progress = (JobProgress){0};
    executor->next_progress = started + PROGRESS_INTERVAL;

    g_autoptr(JobSpec) spec = job_spec_parse(json_object_get(task, "spec"), fault);
    if (!spec || !open_input(executor, &executor->train, json_text(task, "train"), fault) ||
        !open_input(executor, &executor->test, json_text(task, "test"), fault))
        return false;
    double open_s = (double)(g_get_monotonic_time() - started) / G_TIME_SPAN_SECOND;
    reset_peak_memory();

    g_auto(JobOutcome) outcome = {0};
    bool done = perform(executor, spec, task, &outcome, fault);
    if (!verify_input(executor, &executor->train, fault) ||
        !verify_input(executor, &executor->test, fault))
        return false;
    if (!done)
        return diagnose_failed_audit(executor, fault);
    if (outcome.model && !payload_add_model(&executor->payload, outcome.model, fault))
        return false;
    learn_from(executor, spec, &outcome);
    channel_send(&executor->agent, result_json(executor, &outcome, open_s));
    return true;
}

/* A deleted dataset takes up its disk for as long as it is mapped. */
static void close_if_deleted(Executor *executor, Input *input)
{
    if (input_is_deleted(input))
        close_input(executor, input);
}

static void serve(Executor *executor)
{
    while (!executor->agent.closed) {
        struct pollfd channel = {.fd = executor->agent.socket, .events = POLLIN};
        if (executor->agent.received->len == 0 && poll(&channel, 1, IDLE_CHECK_MS) == 0) {
            close_if_deleted(executor, &executor->train);
            close_if_deleted(executor, &executor->test);
            continue;
        }
        /* Anything else is an order that crossed with the task's end. */
        json_auto_t *order = channel_receive(&executor->agent, true);
        if (!message_is(order, "task"))
            continue;
        Fault fault;
        executor->saving = task_saving_begin(&executor->agent, order);
        if (!run_task(executor, order, &fault))
            channel_send(&executor->agent, wire_failure(&fault));
        task_saving_clear(&executor->saving);
    }
}

static Accel *open_device(const WorkerOptions *options, Fault *fault)
{
    AccelOptions settings = options->accel;
    unsigned wanted = settings.threads ? settings.threads : host_threads();
    settings.threads = usable_threads(wanted);
    if (settings.threads < wanted)
        g_warning("the host's limits leave room for %u of %u threads", settings.threads, wanted);
    return device_open(options->device, &settings, fault);
}

bool executor_run(const WorkerOptions *options)
{
    /* A driver's own children must not keep the channel open once this process is gone. */
    for (int file = EXECUTOR_CHANNEL; file <= EXECUTOR_CHECKPOINT_FILE; file++)
        fcntl(file, F_SETFD, FD_CLOEXEC);
    exit_when_memory_ends();
    Executor executor = {.options = options, .agent = channel_open(EXECUTOR_CHANNEL)};

    Fault fault;
    Accel *accel = open_device(options, &fault);
    bool usable =
        accel && device_self_test(accel, &fault) && measure_rates(accel, &executor.rates, &fault);
    if (usable) {
        heap_return_memory(0); /* which the measuring used */
        executor.accel = accel;
        executor.workspace = workspace_new(accel);
        channel_send(&executor.agent,
                     json_pack("{s:s, s:o, s:o}", "type", "ready", "device",
                               device_json(&accel->info), "rates", rates_json(&executor.rates)));
        serve(&executor);
        workspace_free(executor.workspace);
        input_close(&executor.train);
        input_close(&executor.test);
    } else {
        json_t *failure = wire_failure(&fault);
        if (accel)
            json_object_set_new(failure, "device", device_json(&accel->info));
        channel_send(&executor.agent, failure);
    }
    accel_close(accel);
    channel_close(&executor.agent);
    return usable;
}
