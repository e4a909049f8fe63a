/* svmpool-qr: one of the processes that train a model together. A worker launches it on a task, or
 * a user on shards. */
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#include "accel/host.h"
#include "core/job/refusal.h"
#include "core/job/solvers/qr/fit.h"
#include "core/model/formats/export.h"
#include "core/program/device.h"
#include "core/program/program.h"
#include "core/wire/values.h"
#include "mpi/shards.h"
#include "mpi/world.h"

#define PROGRESS_INTERVAL (50 * G_TIME_SPAN_MILLISECOND)

static const char SUMMARY[] =
    "Trains one SVM on rows that are spread over several hosts, and leaves them there.\n\n"
    "  mpirun -n 4 svmpool-qr --shard part-{rank}.svm --model out.model --job '{\"c\": 10}'";

/* What a job may say here. The rest needs the service, or all rows in one place. */
static const char *const TAKEN[] = {
    "solver",       "type",      "kernel", "c",  "gamma",     "degree", "coef0",
    "class_weight", "tolerance", "seed",   "qr", "precision", NULL};

typedef struct {
    Group group;
    Neighbours neighbours;
    Accel *accel;
    const char *task;
    const char *shard;
    const char *model;
    const char *job;
} Process;

static void print_line(json_t *json)
{
    g_autofree char *text = json_dumps(json, JSON_COMPACT);
    json_decref(json);
    printf("%s\n", text);
    fflush(stdout);
}

static bool print_progress(void *context, const FitProgress *progress)
{
    int64_t *next = context, now = g_get_monotonic_time();
    if (now >= *next) {
        *next = now + PROGRESS_INTERVAL;
        print_line(qr_progress_json(progress));
    }
    return true;
}

static bool run_task(Process *process, Fault *fault)
{
    bool leads = group_leads(&process->group);
    g_auto(QrTask) task = {0};
    g_auto(QrModel) model = {0};
    FitMonitor monitor = {leads ? print_progress : NULL, &(int64_t){0}};
    if (!qr_task_read(&task, process->task, &process->group, fault) ||
        !qr_train(process->accel, &process->group, &task.shard, &task.settings, &monitor, &model,
                  fault))
        return false;
    if (leads)
        print_line(qr_model_json(&model));
    return true;
}

static bool check_job(json_t *job, Fault *fault)
{
    const char *key;
    json_t *value;
    json_object_foreach (job, key, value) {
        if (!g_strv_contains(TAKEN, key)) {
            g_autofree char *known = g_strjoinv(", ", (char **)TAKEN);
            return job_refuse(fault, ERR_UNKNOWN_PARAMETER, key, NULL, "--job takes %s, not \"%s\"",
                              known, key);
        }
    }
    return true;
}

static JobSpec *parse_job(const Process *process, Fault *fault)
{
    json_error_t error;
    json_auto_t *job = json_loads(process->job ? process->job : "{}", 0, &error);
    if (!json_is_object(job)) {
        fault_set(fault, ERR_MALFORMED_JSON, "--job needs a JSON object: %s",
                  job ? "this is an array" : error.text);
        return NULL;
    }
    json_auto_t *implied = json_pack("{ss ss}", "dataset", "shards", "solver", "qr");
    if (!check_job(job, fault) || json_object_update_missing(job, implied) != 0)
        return NULL;
    g_autoptr(JobSpec) spec = job_spec_parse(job, fault);
    if (!spec)
        return NULL;
    if (!g_str_equal(SOLVERS[spec->solver].name, "qr") || spec->kernel.type == ACCEL_PRECOMPUTED ||
        spec->qr.landmarks != LANDMARKS_PIVOTS ||
        (spec->qr.processes != 1 && spec->qr.processes != process->group.size)) {
        fault_set(fault, ERR_INVALID_PARAMETER,
                  "shards take only the solver qr, with pivots as landmarks, a kernel that is not "
                  "precomputed, and the launcher's number of processes");
        return NULL;
    }
    spec->qr.processes = process->group.size;
    return g_steal_pointer(&spec);
}

static bool save_model(const char *path, const FittedSvm *svm, const Shards *shards, Fault *fault)
{
    Model model = {.type = SVM_C_SVC,
                   .functions = svm->functions,
                   .labels = shards->labels,
                   .base = shards->base,
                   .features = shards->task.shard.x.columns - shards->base};
    g_autoptr(GBytes) text = export_to_bytes(&LIBSVM_FORMAT, &model, fault);
    g_autoptr(GError) error = NULL;
    return text && (g_file_set_contents(path, g_bytes_get_data(text, NULL),
                                        (gssize)g_bytes_get_size(text), &error) ||
                    fault_set(fault, ERR_SYSTEM_ERROR, "%s", error->message));
}

static void print_result(const JobSpec *spec, const FittedSvm *svm, const Shards *shards)
{
    Fit all = fitted_svm_totals(svm);
    json_t *warnings = json_array();
    json_t *result = json_pack("{sf sf sI sI so}", "objective", all.objective, "gap", all.gap,
                               "iterations", (json_int_t)all.iterations, "rows",
                               (json_int_t)shards->rows, "warnings", warnings);
    qr_report(spec, svm, result, warnings);
    print_line(result);
}

/* Better now than after the training. */
static bool check_writable(const char *path, Fault *fault)
{
    g_autofree char *folder = g_path_get_dirname(path);
    return access(folder, W_OK) == 0 || fault_errno(fault, "cannot write %s", path);
}

static bool run_shards(Process *process, Fault *fault)
{
    Group *group = &process->group;
    g_autoptr(GString) path = g_string_new(process->shard);
    g_autofree char *number = g_strdup_printf("%u", group->self);
    bool numbered = g_string_replace(path, "{rank}", number, 0);
    if (process->neighbours.count > 1 && !numbered)
        return fault_set(fault, ERR_SHARD_REPEATED,
                         "several processes on one host would all read %s: put {rank} in its name",
                         path->str);

    g_autoptr(JobSpec) spec = parse_job(process, fault);
    g_auto(Shards) shards = {0};
    g_auto(QrModel) model = {0};
    g_auto(FittedSvm) svm = {0};
    const QrTask *task = &shards.task;
    if (!spec || (group_leads(group) && !check_writable(process->model, fault)) ||
        !shards_open(&shards, path->str, group, spec, fault) ||
        !qr_train(process->accel, group, &task->shard, &task->settings, NULL, &model, fault))
        return false;
    if (!group_leads(group))
        return true;
    if (!qr_assemble(&svm, &model, spec, task->shard.classes, false, fault) ||
        !save_model(process->model, &svm, &shards, fault))
        return false;
    print_result(spec, &svm, &shards);
    return true;
}

/* A host's processes take the devices of a list in order, or all take its only one. */
static Accel *open_own_device(const Process *process, const char *list, const AccelOptions *options,
                              Fault *fault)
{
    g_auto(GStrv) devices = g_strsplit(list, ",", -1);
    unsigned count = g_strv_length(devices);
    if (count != 1 && count < process->neighbours.count) {
        fault_set(fault, ERR_TOO_MANY_PROCESSES, "%s has %u processes, and only the devices \"%s\"",
                  g_get_host_name(), process->neighbours.count, list);
        return NULL;
    }
    const char *id = g_strstrip(devices[count == 1 ? 0 : process->neighbours.self]);
    AccelError error;
    Accel *accel = accel_open(id, options, &error);
    /* Not a device's fault, which would be held against the card of the worker that launched us. */
    if (!accel)
        fault_set(fault, ERR_MPI_UNAVAILABLE, "%s on %s: %s", id, g_get_host_name(), error.message);
    if (!accel && BACKENDS[backend_of(id)].can_lend)
        fault_advise(fault, "Each process needs a card that no other process or worker has.");
    return accel;
}

static bool run(Process *process, const char *devices, AccelOptions *options, Fault *fault)
{
    unsigned share = sysconf(_SC_NPROCESSORS_ONLN) / process->neighbours.count;
    if (!options->threads)
        options->threads = CLAMP(share, 1, host_threads());
    g_autoptr(Accel) accel = process->accel = open_own_device(process, devices, options, fault);
    return accel && (process->task ? run_task(process, fault) : run_shards(process, fault));
}

int main(int argc, char **argv)
{
    host_limit_spinning(argv);
    Process process = {0};
    g_autofree char *devices =
        g_strdup_printf("%s, or a list with one for each process on a host (default: %s)",
                        device_forms(", ").text, BACKENDS[BACKEND_HOST].name);
    const char *device = NULL, *xclbin = NULL, *threads = NULL, *memory = NULL;
    const GOptionEntry entries[] = {
        OPTION("shard", "FILE", &process.shard,
               "This process's rows, as LIBSVM text; {rank} stands for its number"),
        OPTION("model", "FILE", &process.model, "Where process 0 writes the LIBSVM model"),
        OPTION("job", "JSON", &process.job, "Parameters, as in a job for the service"),
        OPTION("device", "DEVICE", &device, devices),
        OPTION("xclbin", "FILE", &xclbin, "The kernels for an Alveo card"),
        OPTION("threads", "N", &threads, "Threads (default: this process's share of the cores)"),
        OPTION("memory", "SIZE", &memory, "The most that a process may allocate on its device"),
        {"task", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_FILENAME, (void *)&process.task, NULL, NULL},
        {0},
    };
    program_start(argc, argv, SUMMARY, entries);
    if (!process.task && !(process.shard && process.model))
        program_misused("give --shard FILE and --model FILE");
    AccelOptions options = {.xclbin = xclbin,
                            .memory_bytes = program_size("--memory", memory, 0),
                            .threads = program_count("--threads", threads, MAX_THREADS, 0)};

    process.group = world_join();
    process.neighbours = world_neighbours();
    Fault fault;
    if (run(&process, device ? device : BACKENDS[BACKEND_HOST].name, &options, &fault)) {
        world_leave();
        return EXIT_SUCCESS;
    }
    if (process.task)
        print_line(wire_failure(&fault));
    else
        fprintf(stderr, "svmpool-qr, process %u: %s. %s\n", process.group.self, fault.message,
                fault.advice);
    world_abort();
}
