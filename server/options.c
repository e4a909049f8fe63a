#include "server/options.h"

#include "core/data/reader.h"
#include "core/model/model.h"
#include "core/wire/program.h"

static void pass_on(GStrvBuilder *arguments, const char *option, const char *value)
{
    if (value)
        g_strv_builder_add_many(arguments, option, value, NULL);
}

ServerOptions server_options_parse(int argc, char **argv)
{
    ServerOptions options = {0};
    g_autofree char *xclbin = NULL, *threads = NULL, *memory = NULL, *hang_timeout = NULL,
                    *lease_timeout = NULL, *max_dataset = NULL, *max_import = NULL,
                    *max_classes = NULL, *model_cache = NULL;
    const GOptionEntry entries[] = {
        {"data-dir", 0, 0, G_OPTION_ARG_FILENAME, &options.data_dir,
         "Where everything is kept (default: ~/.local/share/svmpool)", "DIR"},
        {"listen", 0, 0, G_OPTION_ARG_STRING, &options.listen,
         "The HTTP address (default: 127.0.0.1:8080)", "HOST:PORT"},
        {"workers", 0, 0, G_OPTION_ARG_STRING, &options.workers,
         "Local workers: auto (default), none, or devices such as cpu,xrt:0", "DEVICES"},
        {"xclbin", 0, 0, G_OPTION_ARG_FILENAME, &xclbin, "The kernels for Alveo cards", "FILE"},
        {"threads", 0, 0, G_OPTION_ARG_STRING, &threads,
         "Threads for each worker, and for prediction (default: one for each core)", "N"},
        {"memory", 0, 0, G_OPTION_ARG_STRING, &memory,
         "The most that each worker's device may allocate", "SIZE"},
        {"hang-timeout", 0, 0, G_OPTION_ARG_STRING, &hang_timeout,
         "Replace an executor that does nothing for so long (default: 30)", "SECONDS"},
        {"lease-timeout", 0, 0, G_OPTION_ARG_STRING, &lease_timeout,
         "Give up on a worker that is silent for so long (default: 10)", "SECONDS"},
        {"max-dataset-size", 0, 0, G_OPTION_ARG_STRING, &max_dataset,
         "The largest upload, after decompression too (default: 16G)", "SIZE"},
        {"max-import-size", 0, 0, G_OPTION_ARG_STRING, &max_import,
         "The largest model file to import (default: 1G)", "SIZE"},
        {"max-classes", 0, 0, G_OPTION_ARG_STRING, &max_classes,
         "The most classes in a dataset (default: 1000)", "N"},
        {"model-cache", 0, 0, G_OPTION_ARG_STRING, &model_cache,
         "Models kept open for prediction, by their stored size (default: 512M)", "SIZE"},
        {0},
    };
    program_start(argc, argv, "Serves the svmpool API, and runs a worker for each device.",
                  entries);

    if (!options.data_dir)
        options.data_dir = g_build_filename(g_get_user_data_dir(), "svmpool", NULL);
    if (!*options.data_dir)
        program_misused("--data-dir is empty");
    if (!options.listen)
        options.listen = g_strdup("127.0.0.1:8080");
    if (!options.workers)
        options.workers = g_strdup("auto");
    options.threads = program_count("--threads", threads, MAX_THREADS, 0);
    options.lease_timeout = program_duration("--lease-timeout", lease_timeout, 2, 10);
    options.max_dataset_bytes = program_size("--max-dataset-size", max_dataset, DATASET_MAX_BYTES);
    options.max_import_bytes = program_size("--max-import-size", max_import, 1 << 30);
    options.model_cache_bytes = program_size("--model-cache", model_cache, 512 << 20);
    options.max_classes =
        program_count("--max-classes", max_classes, MODEL_MAX_CLASSES, DATASET_MAX_CLASSES);

    /* Only workers use these, but a mistake should stop the server. */
    program_size("--memory", memory, 0);
    program_duration("--hang-timeout", hang_timeout, MIN_HANG_TIMEOUT_S, 0);
    if (xclbin && !g_file_test(xclbin, G_FILE_TEST_IS_REGULAR))
        program_misused("--xclbin: there is no file %s", xclbin);

    g_autoptr(GStrvBuilder) passed = g_strv_builder_new();
    pass_on(passed, "--xclbin", xclbin);
    pass_on(passed, "--threads", threads);
    pass_on(passed, "--memory", memory);
    pass_on(passed, "--hang-timeout", hang_timeout);
    options.worker_options = g_strv_builder_end(passed);
    return options;
}

void server_options_clear(ServerOptions *options)
{
    g_free(options->data_dir);
    g_free(options->listen);
    g_free(options->workers);
    g_strfreev(options->worker_options);
}
