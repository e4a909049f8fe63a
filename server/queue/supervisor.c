#include "server/queue/supervisor.h"

#include <signal.h>
#include <string.h>
#include <sys/wait.h>

#include "core/program/process.h"
#include "core/program/program.h"

#define FIRST_DELAY_MS 50
#define MAX_DELAY_MS 60000
#define STOP_PATIENCE_MS 5000
#define INSPECTION_S 1

typedef struct {
    Supervisor *supervisor;
    char *device;
    char *name;     /* the device, and which of its workers this is: "cpu 2" */
    char *id;       /* new for each process */
    GPid pid;       /* 0 between processes */
    bool connected; /* at some time */
    unsigned delay_ms;
    unsigned source; /* waits for the process to end, or for the time to start one */
} Slot;

struct Supervisor {
    Queue *queue;
    char **options;
    Slot *slots;
    size_t count;
    unsigned inspection;
};

/* Installed beside this program. */
static char *worker_program(void)
{
    g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *folder = g_path_get_dirname(self);
    return g_build_filename(folder, "svmpool-worker", NULL);
}

static char **find_devices(Fault *fault)
{
    g_autofree char *program = worker_program(), *listing = NULL;
    char *command[] = {program, "--list-devices", NULL};
    g_autoptr(GError) error = NULL;
    g_auto(GStrv) environment = process_environment();
    int status;
    if (!g_spawn_sync(NULL, command, environment, G_SPAWN_DEFAULT, NULL, NULL, &listing, NULL,
                      &status, &error) ||
        !g_spawn_check_wait_status(status, &error)) {
        fault_set(fault, ERR_SYSTEM_ERROR, "cannot list devices: %s", error->message);
        fault_advise(fault, "name them with --workers");
        return NULL;
    }
    g_autoptr(GStrvBuilder) devices = g_strv_builder_new();
    g_auto(GStrv) lines = g_strsplit(listing, "\n", -1);
    for (char **line = lines; *line; line++) {
        g_auto(GStrv) fields = g_strsplit(*line, "\t", 3);
        if (g_strv_length(fields) == 3 && g_str_equal(fields[1], "auto"))
            g_strv_builder_add(devices, fields[0]);
    }
    return g_strv_builder_end(devices);
}

char **supervisor_devices(const char *choice, Fault *fault)
{
    if (g_str_equal(choice, "auto"))
        return find_devices(fault);
    g_auto(GStrv) devices = g_strsplit(g_str_equal(choice, "none") ? "" : choice, ",", -1);
    for (char **device = devices; *device; device++)
        if (!is_device_id(g_strstrip(*device))) {
            fault_set(fault, ERR_UNKNOWN_DEVICE, "\"%s\" is not a device", *device);
            fault_advise(fault, "--workers takes auto, none, or a list of %s",
                         device_forms(" and ").text);
            return NULL;
        }
    return g_steal_pointer(&devices);
}

static void start(Slot *slot);

static gboolean start_now(void *slot)
{
    start(slot);
    return G_SOURCE_REMOVE;
}

static void start_later(Slot *slot)
{
    slot->source = g_timeout_add(slot->delay_ms, start_now, slot);
    slot->delay_ms = MIN(4 * slot->delay_ms, MAX_DELAY_MS);
}

static void report_end(Slot *slot, ErrorCode error, const char *cause)
{
    Fault why;
    fault_set(&why, error, "the %s worker %s", slot->device, cause);
    queue_worker_left(slot->supervisor->queue, slot->id, &why);
    slot->pid = 0;
}

static void on_exit_of_worker(GPid pid, int status, void *pointer)
{
    (void)pid;
    Slot *slot = pointer;
    if (status == 0 || slot->connected || queue_knows_worker(slot->supervisor->queue, slot->id))
        slot->delay_ms = FIRST_DELAY_MS;
    g_autofree char *end = process_end_text(status);
    g_warning("the %s worker %s; starting another in %.2g s", slot->device, end,
              slot->delay_ms / 1000.0);
    if (status == 0)
        report_end(slot, ERR_WORKER_STOPPED, "was told to stop");
    else
        report_end(slot, ERR_WORKER_LOST, end);
    start_later(slot);
}

static void start(Slot *slot)
{
    g_free(slot->id);
    slot->id = new_id("worker");
    slot->connected = false;
    queue_expect_worker(slot->supervisor->queue, slot->id, slot->name);

    g_autofree char *program = worker_program();
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, program, "--device", slot->device, "--local-id", slot->id,
                            "--server", queue_endpoint(slot->supervisor->queue), NULL);
    g_strv_builder_addv(builder, (const char **)slot->supervisor->options);
    g_auto(GStrv) command = g_strv_builder_end(builder);

    Fault fault;
    slot->pid = process_spawn(command, NULL, NULL, 0, &fault);
    if (slot->pid) {
        slot->source = g_child_watch_add(slot->pid, on_exit_of_worker, slot);
    } else {
        fault_log(&fault);
        queue_worker_left(slot->supervisor->queue, slot->id, &fault);
        start_later(slot);
    }
}

/* A worker that the queue has given up on would otherwise hold its device for ever. */
static gboolean kill_the_silent(void *pointer)
{
    Supervisor *supervisor = pointer;
    for (Slot *slot = supervisor->slots; slot < supervisor->slots + supervisor->count; slot++) {
        if (!slot->pid)
            continue;
        if (queue_knows_worker(supervisor->queue, slot->id))
            slot->connected = true;
        else if (slot->connected)
            kill(slot->pid, SIGKILL);
    }
    return G_SOURCE_CONTINUE;
}

static char *slot_name(char **devices, size_t slot)
{
    unsigned alike = 0;
    for (size_t s = 0; s <= slot; s++)
        alike += g_str_equal(devices[s], devices[slot]);
    return g_strdup_printf("%s %u", devices[slot], alike);
}

Supervisor *supervisor_new(Queue *queue, char **devices, char **options)
{
    Supervisor *supervisor = g_new(Supervisor, 1);
    size_t count = g_strv_length(devices);
    *supervisor = (Supervisor){
        .queue = queue,
        .options = g_strdupv(options),
        .slots = g_new(Slot, count),
        .count = count,
        .inspection = g_timeout_add_seconds(INSPECTION_S, kill_the_silent, supervisor),
    };
    for (size_t s = 0; s < count; s++) {
        supervisor->slots[s] = (Slot){
            .supervisor = supervisor,
            .device = g_strdup(devices[s]),
            .name = slot_name(devices, s),
            .delay_ms = FIRST_DELAY_MS,
        };
        start(&supervisor->slots[s]);
    }
    return supervisor;
}

void supervisor_free(Supervisor *supervisor)
{
    Slot *end = supervisor->slots + supervisor->count;
    g_source_remove(supervisor->inspection);
    for (Slot *slot = supervisor->slots; slot < end; slot++) {
        g_source_remove(slot->source);
        if (slot->pid)
            kill(slot->pid, SIGTERM);
    }
    for (Slot *slot = supervisor->slots; slot < end; slot++) {
        if (slot->pid) {
            process_reap(slot->pid, STOP_PATIENCE_MS);
            report_end(slot, ERR_WORKER_STOPPED, "stopped with the server");
        }
        g_free(slot->device);
        g_free(slot->name);
        g_free(slot->id);
    }
    g_free(supervisor->slots);
    g_strfreev(supervisor->options);
    g_free(supervisor);
}
