#include <stdlib.h>

#include "accel/host.h"
#include "accel/loader.h"
#include "core/wire/program.h"
#include "worker/agent.h"
#include "worker/executor.h"

#define MAX_DEVICES 64

/* A GPU that both CUDA and OpenCL reach is listed once, for CUDA. */
static bool is_second_view(const AccelInfo *device, const AccelInfo *all, size_t count)
{
    for (size_t d = 0; d < count; d++)
        if (g_str_has_prefix(device->id, "opencl") && g_str_has_prefix(all[d].id, "cuda") &&
            g_str_equal(device->name, all[d].name))
            return true;
    return false;
}

/* The server reads this list, so that no driver is ever loaded into it. */
static void list_devices(void)
{
    AccelInfo found[MAX_DEVICES];
    size_t count = accel_probe(found, MAX_DEVICES);
    for (const AccelInfo *device = found; device < found + count; device++) {
        bool automatic =
            !device->simulated && !device->last_resort && !is_second_view(device, found, count);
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

int main(int argc, char **argv)
{
    host_limit_spinning(argv);
    g_auto(GStrv) command = own_command(argv);
    g_autofree char *server = NULL, *dataset_dir = NULL, *device = NULL, *xclbin = NULL,
                    *memory = NULL, *threads = NULL, *hang_timeout = NULL, *local_id = NULL;
    gboolean list = false, executor = false;
    const GOptionEntry entries[] = {
        {"server", 0, 0, G_OPTION_ARG_FILENAME, &server, "The server's socket",
         "ipc://DIR/worker.sock"},
        {"dataset-dir", 0, 0, G_OPTION_ARG_FILENAME, &dataset_dir, "The server's datasets",
         "DIR/datasets"},
        {"device", 0, 0, G_OPTION_ARG_STRING, &device,
         "cpu (default), xrt:N, xrt:sim, cuda:N or opencl:N", "DEVICE"},
        {"xclbin", 0, 0, G_OPTION_ARG_FILENAME, &xclbin, "The kernels for an Alveo card", "FILE"},
        {"threads", 0, 0, G_OPTION_ARG_STRING, &threads, "Threads (default: one for each core)",
         "N"},
        {"memory", 0, 0, G_OPTION_ARG_STRING, &memory, "The most that the device may allocate",
         "SIZE"},
        {"hang-timeout", 0, 0, G_OPTION_ARG_STRING, &hang_timeout,
         "Replace an executor that does nothing for so long (default: 30)", "SECONDS"},
        {"list-devices", 0, 0, G_OPTION_ARG_NONE, &list, "List this host's devices", NULL},
        {"local-id", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_STRING, &local_id, NULL, NULL},
        {"executor", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_NONE, &executor, NULL, NULL},
        {0},
    };
    program_start(argc, argv, "Trains an svmpool server's jobs on one device.", entries);
    if (list) {
        list_devices();
        return EXIT_SUCCESS;
    }
    if (!server || !g_str_has_prefix(server, "ipc://") || !dataset_dir)
        program_misused("give --server ipc://DIR/worker.sock and --dataset-dir DIR/datasets");

    const WorkerOptions options = {
        .server = server,
        .dataset_dir = dataset_dir,
        .device = device ? device : "cpu",
        .accel = {.xclbin = xclbin,
                  .memory_bytes = program_size("--memory", memory, 0),
                  .threads = program_count("--threads", threads, MAX_THREADS, 0)},
        .hang_timeout = program_duration("--hang-timeout", hang_timeout, MIN_HANG_TIMEOUT_S, 30),
        .local_id = local_id,
        .command = command,
    };
    if (executor)
        return executor_run(&options) ? EXIT_SUCCESS : EXIT_FAILURE;

    Fault fault;
    if (agent_run(&options, &fault))
        return EXIT_SUCCESS;
    fault_log(&fault);
    return EXIT_FAILURE;
}
