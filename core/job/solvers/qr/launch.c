#include "core/job/solvers/qr/launch.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "accel/qr.h"
#include "core/job/solvers/qr/task.h"
#include "core/program/process.h"
#include "core/solver/meter.h"
#include "core/wire/values.h"

/* On this host alone: no remote launcher, shared memory, and a prompt end. Open MPI 4 and 5 have
 * different components, and either refuses to include one that it lacks, so these exclude. */
#define LOCAL_LAUNCHER                                                                             \
    "mpirun --allow-run-as-root --oversubscribe --bind-to none --mca plm ^rsh,ssh,slurm "          \
    "--mca ras ^slurm --mca pml ob1 --mca btl self,vader --mca odls_base_sigkill_timeout 0"

#define LOCAL_PROCESSES 8 /* allowed however few the cores */
#define TICK_MS 50
#define END_PATIENCE_MS 300 /* within the time that an executor has to cancel */

typedef struct {
    char *path; /* of the task's file */
    FILE *file;
    bool named; /* it is in a folder, and has to be deleted */

    GPid launcher;
    int output;
    GString *line;
    Meter meter;
    json_t *answer; /* the result, or the first failure */
} MpiRun;

static void drop_file(MpiRun *launch)
{
    if (launch->named)
        unlink(launch->path);
    launch->named = false;
    g_clear_pointer(&launch->file, fclose);
}

/* Returns the launcher's wait status. A process dies with the launcher that started it. */
static int end_launcher(MpiRun *launch, bool ask)
{
    if (ask)
        kill(launch->launcher, SIGTERM);
    int status = process_reap(launch->launcher, END_PATIENCE_MS);
    launch->launcher = 0;
    return status;
}

static void launch_clear(MpiRun *launch)
{
    if (launch->launcher)
        end_launcher(launch, true);
    if (launch->output >= 0)
        close(launch->output);
    drop_file(launch);
    g_free(launch->path);
    g_string_free(launch->line, true);
    json_decref(launch->answer);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(MpiRun, launch_clear)

static const char *setting(const char *name)
{
    const char *value = g_getenv(name);
    return value && *value ? value : NULL;
}

static bool create_file(MpiRun *launch, Fault *fault)
{
    const char *folder = setting("SVMPOOL_MPI_DIR");
    int descriptor;
    if (folder) {
        g_autofree char *absolute = g_canonicalize_filename(folder, NULL);
        launch->path = g_build_filename(absolute, "svmpool-qr-XXXXXX", NULL);
        descriptor = mkostemp(launch->path, O_CLOEXEC);
        launch->named = descriptor >= 0;
    } else {
        descriptor = memfd_create("svmpool-qr", MFD_CLOEXEC);
        launch->path = g_strdup_printf("/proc/%d/fd/%d", getpid(), descriptor);
    }
    launch->file = descriptor < 0 ? NULL : fdopen(descriptor, "w");
    return launch->file || fault_errno(fault, "cannot create %s", launch->path);
}

static bool check_local(const Accel *accel, unsigned processes, size_t rows,
                        const QrSettings *settings, Fault *fault)
{
    unsigned most = MAX(accel->host_threads, LOCAL_PROCESSES);
    if (processes <= most)
        return qr_check_memory(accel, settings, rows, fault);
    fault_set(fault, ERR_TOO_MANY_PROCESSES,
              "the job asks for %u processes, and the limit on this host is %u", processes, most);
    return fault_advise(fault, "Use fewer, or set SVMPOOL_MPI_LAUNCHER to reach more hosts.");
}

/* The launcher's words, and the program that it is to start. */
static GStrvBuilder *begin_command(const char *launcher, unsigned processes, Fault *fault)
{
    g_auto(GStrv) words = NULL;
    g_autoptr(GError) error = NULL;
    if (!g_shell_parse_argv(launcher, NULL, &words, &error)) {
        fault_set(fault, ERR_MPI_UNAVAILABLE, "SVMPOOL_MPI_LAUNCHER: %s", error->message);
        return NULL;
    }
    g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *folder = g_path_get_dirname(self);
    g_autofree char *program = g_build_filename(folder, "svmpool-qr", NULL);
    g_autofree char *found = g_find_program_in_path(words[0]);
    if (!found || !g_file_test(program, G_FILE_TEST_IS_EXECUTABLE)) {
        fault_set(fault, ERR_MPI_UNAVAILABLE,
                  "several processes need MPI, and this worker has no %s",
                  found ? "svmpool-qr" : words[0]);
        fault_advise(fault, "Leave out \"processes\", or install Open MPI and build again.");
        return NULL;
    }
    g_autofree char *count = g_strdup_printf("%u", processes);
    GStrvBuilder *command = g_strv_builder_new();
    g_strv_builder_add(command, found);
    g_strv_builder_addv(command, (const char **)words + 1);
    g_strv_builder_add_many(command, "-n", count, program, NULL);
    return command;
}

static bool start(MpiRun *launch, GStrvBuilder *builder, Fault *fault)
{
    g_strv_builder_add_many(builder, "--task", launch->path, NULL);
    g_auto(GStrv) command = g_strv_builder_end(builder);
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) < 0)
        return fault_errno(fault, "cannot start %s", command[0]);
    launch->output = ends[0];
    launch->launcher = process_spawn(command, &ends[1], &(int){STDOUT_FILENO}, 1, fault);
    close(ends[1]);
    return launch->launcher;
}

static bool has_type(json_t *message, const char *type)
{
    return g_strcmp0(json_text(message, "type"), type) == 0;
}

/* Any message means that every process has read its rows. A launcher may add lines of its own. */
static void take_line(MpiRun *launch)
{
    json_auto_t *message = json_loadb(launch->line->str, launch->line->len, 0, NULL);
    g_string_truncate(launch->line, 0);
    if (has_type(message, "progress")) {
        launch->meter.progress = qr_progress_parse(message);
        drop_file(launch);
    } else if (!launch->answer && (has_type(message, "result") || has_type(message, "failure"))) {
        launch->answer = json_incref(message);
    }
}

/* Reads until there is an answer, or the launcher's output ends. */
static bool listen_to(MpiRun *launch, Fault *fault)
{
    while (!launch->answer) {
        if (!meter_tick(&launch->meter, fault))
            return false;
        if (poll(&(struct pollfd){launch->output, POLLIN, 0}, 1, TICK_MS) <= 0)
            continue;
        char bytes[1 << 16];
        ssize_t count = TEMP_FAILURE_RETRY(read(launch->output, bytes, sizeof bytes));
        if (count <= 0)
            break;
        for (ssize_t i = 0; i < count; i++) {
            if (bytes[i] == '\n')
                take_line(launch);
            else
                g_string_append_c(launch->line, bytes[i]);
        }
    }
    return true;
}

static bool conclude(MpiRun *launch, QrModel *model, Fault *fault)
{
    g_autofree char *end = process_end_text(end_launcher(launch, false));
    if (has_type(launch->answer, "result"))
        return qr_model_parse(model, launch->answer, fault);
    if (!launch->answer) {
        fault_set(fault, ERR_PROCESS_LOST, "an MPI process died or never started: the launcher %s",
                  end);
        return fault_advise(fault, "The worker's log has the launcher's own account.");
    }
    Fault failure;
    if (wire_failure_parse(launch->answer, &failure, fault))
        *fault = failure;
    return false;
}

/* Only the operator may offer cards other than the worker's. Each process can simulate its own. */
static bool add_cards(GStrvBuilder *command, const Accel *accel, bool is_local, Fault *fault)
{
    const char *cards = setting("SVMPOOL_MPI_DEVICES");
    if (!cards && is_local && !accel->info.simulated) {
        fault_set(fault, ERR_TOO_MANY_PROCESSES,
                  "each process needs a card, and this worker has only %s", accel->info.id);
        return fault_advise(fault, "List the cards in the worker's SVMPOOL_MPI_DEVICES.");
    }
    g_strv_builder_add_many(command, "--device", cards ? cards : accel->info.id, NULL);
    return true;
}

static void add_options(GStrvBuilder *command, const AccelOptions *options)
{
    if (options->xclbin) {
        g_autofree char *path = g_canonicalize_filename(options->xclbin, NULL);
        g_strv_builder_add_many(command, "--xclbin", path, NULL);
    }
    if (options->memory_bytes) {
        g_autofree char *bytes = g_strdup_printf("%" G_GUINT64_FORMAT, options->memory_bytes);
        g_strv_builder_add_many(command, "--memory", bytes, NULL);
    }
}

static bool run_processes(GStrvBuilder *command, unsigned processes, const QrShard *whole,
                          const QrSettings *settings, const FitMonitor *monitor, QrModel *model,
                          Fault *fault)
{
    g_auto(MpiRun) launch = {.output = -1, .line = g_string_new(""), .meter.monitor = monitor};
    return create_file(&launch, fault) &&
           qr_task_write(launch.file, processes, whole, settings, monitor, fault) &&
           start(&launch, command, fault) && listen_to(&launch, fault) &&
           conclude(&launch, model, fault);
}

bool qr_launch(const Accel *accel, unsigned processes, const QrShard *whole,
               const QrSettings *settings, const FitMonitor *monitor, QrModel *model, Fault *fault)
{
    const char *launcher = setting("SVMPOOL_MPI_LAUNCHER");
    if (!launcher && !check_local(accel, processes, whole->count, settings, fault))
        return false;
    g_autoptr(GStrvBuilder) command =
        begin_command(launcher ? launcher : LOCAL_LAUNCHER, processes, fault);
    if (!command)
        return false;
    if (!launcher) {
        g_autofree char *threads = g_strdup_printf("%u", MAX(accel->host_threads / processes, 1));
        g_strv_builder_add_many(command, "--threads", threads, NULL);
    }
    const AccelQr *card = accel->plugin->qr;
    if (!card)
        return run_processes(command, processes, whole, settings, monitor, model, fault);

    if (!add_cards(command, accel, !launcher, fault))
        return false;
    add_options(command, card->lend(accel->device));
    bool trained = run_processes(command, processes, whole, settings, monitor, model, fault);
    AccelError error;
    return (card->take_back(accel->device, trained ? model->report.modelled_cycles : 0, &error) ||
            fault_from_accel(fault, &error)) &&
           trained;
}
