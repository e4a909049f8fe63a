#include <stdlib.h>

#include "accel/backends.h"
#include "accel/host.h"
#include "accel/loader.h"
#include "core/program/program.h"
#include "worker/agent.h"
#include "worker/cache.h"
#include "worker/executor.h"

#define MAX_DEVICES 64

/* The server reads this list, so that no driver is ever loaded into it. */
static void list_devices(void)
{
    AccelInfo found[MAX_DEVICES];
    size_t count = accel_probe(found, MAX_DEVICES);
    for (const AccelInfo *device = found; device < found + count; device++) {
        bool automatic = !device->simulated && !device->last_resort;
        printf("%s\t%s\t%s\n", device->id, automatic ? "auto" : "on request", device->name);
    }
}

/* This program by its real path, with the arguments that it was given. */
static char **own_command(char **argv)
{
    char **command = g_strdupv(argv);
    g_free(command[0]);
    command[0] = g_file_read_link("/proc/self/exe", NULL);
    return command;
}

static void check_server(WorkerOptions *options)
{
    if (options->server && g_str_has_prefix(options->server, "ipc://"))
        options->key_file = NULL;
    else if (!options->server || !g_str_has_prefix(options->server, "tcp://"))
        program_misused("--server needs tcp://ADDRESS:PORT");
    else if (!options->key_file)
        program_misused(
            "--key-file is needed: the first is worker.key in the server's data directory");
}

int main(int argc, char **argv)
{
    host_limit_spinning(argv);
    g_auto(GStrv) command = own_command(argv);
    WorkerOptions options = {.command = command};
    const char *memory = NULL, *threads = NULL, *hang_timeout = NULL, *cache_dir = NULL,
               *cache_size = NULL, *checkpoint_every = NULL;
    g_autofree char *devices =
        g_strdup_printf("%s (default: %s)", device_forms(" or ").text, BACKENDS[BACKEND_HOST].name);
    gboolean list = false, executor = false;
    const GOptionEntry entries[] = {
        OPTION("server", "ENDPOINT", &options.server,
               "tcp://ADDRESS:PORT, or on the server's host ipc://DIR/worker.sock"),
        OPTION("key-file", "FILE", &options.key_file, "A worker key, which TCP needs"),
        OPTION("device", "DEVICE", &options.device, devices),
        OPTION("cache-dir", "DIR", &cache_dir,
               "Where to keep datasets and large outputs (default: ~/.cache/svmpool)"),
        OPTION("cache-size", "SIZE", &cache_size, "How much to keep there (default: 20G)"),
        OPTION("dataset-dir", "DIR", &options.dataset_dir,
               "Read the server's own datasets folder instead"),
        OPTION("xclbin", "FILE", &options.accel.xclbin, "The kernels for an Alveo card"),
        OPTION("threads", "N", &threads, "Threads (default: one for each core)"),
        OPTION("memory", "SIZE", &memory, "The most that a job may allocate on the device"),
        OPTION("hang-timeout", "TIME", &hang_timeout,
               "Replace an executor that does nothing for so long (default: 30s)"),
        OPTION("checkpoint-every", "TIME", &checkpoint_every,
               "How often a running job saves its state (default: as the server says)"),
        OPTION("health-file", "FILE", &options.health_file,
               "Touch this file every second while connected to the server"),
        {"list-devices", 0, 0, G_OPTION_ARG_NONE, &list, "List this host's devices", NULL},
        {"local-id", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_STRING, &options.local_id, NULL, NULL},
        {"executor", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_NONE, &executor, NULL, NULL},
        {0},
    };
    program_start(argc, argv, "Trains an svmpool server's jobs on one device.", entries);
    if (list) {
        list_devices();
        return EXIT_SUCCESS;
    }

    check_server(&options);
    options.device = options.device ? options.device : BACKENDS[BACKEND_HOST].name;
    options.accel.memory_bytes = program_size("--memory", memory, 0);
    options.accel.threads = program_count("--threads", threads, MAX_THREADS, 0);
    options.hang_timeout = program_duration("--hang-timeout", hang_timeout, MIN_HANG_TIMEOUT_S, 30);
    options.checkpoint_every =
        program_duration("--checkpoint-every", checkpoint_every, MIN_CHECKPOINT_INTERVAL_S, 0);
    g_autofree char *cache = cache_folder(cache_dir);
    options.cache_dir = options.local_id ? options.dataset_dir : cache;
    if (!options.dataset_dir) {
        options.dataset_dir = cache;
        options.cache_bytes = program_size("--cache-size", cache_size, UINT64_C(20) << 30);
    }
    if (executor)
        return executor_run(&options) ? EXIT_SUCCESS : EXIT_FAILURE;

    Fault fault;
    if (agent_run(&options, &fault))
        return EXIT_SUCCESS;
    fault_log(&fault);
    return EXIT_FAILURE;
}
