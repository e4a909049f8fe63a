#include "server/options.h"

#include "accel/host.h"
#include "core/data/formats/reader.h"
#include "core/model/model.h"
#include "core/program/program.h"

#define MIN_REQUEST_MEMORY (64 << 20) /* an upload must fit in one owner's share */

/* The options that need converting, as they were given. */
typedef struct {
    const char *tls_cert, *tls_key, *tls_proxy, *max_connections;
    const char *xclbin, *threads, *memory, *hang_timeout, *lease_timeout, *checkpoint_every;
    const char *max_dataset, *max_import, *max_classes, *request_memory, *model_cache;
    const char *storage_quota, *job_quota, *keep_jobs, *keep_datasets, *keep_models;
} OptionTexts;

static char *read_pem(const char *option, const char *path)
{
    char *text = NULL;
    g_autoptr(GError) error = NULL;
    if (path && !g_file_get_contents(path, &text, NULL, &error))
        program_misused("%s: %s", option, error->message);
    return text;
}

/* A bare number would be seconds, and someone who meant days would lose nearly everything. */
static int64_t retention(const char *option, const char *text)
{
    if (text && *text && g_ascii_isdigit(text[strlen(text) - 1]))
        program_misused("%s needs a unit, as in %sd", option, text);
    return program_duration(option, text, 1, 0);
}

static void check_tls(const OptionTexts *given, ServerOptions *options)
{
    if (!given->tls_cert != !given->tls_key)
        program_misused("--tls-cert and --tls-key go together");
    bool proxied = g_strcmp0(given->tls_proxy, "yes") == 0;
    if (given->tls_proxy && !proxied && !g_str_equal(given->tls_proxy, "no"))
        program_misused("--tls-proxy must be yes or no, not \"%s\"", given->tls_proxy);
    options->rules.exposed = proxied || http_is_exposed(options->listen);
    if (options->rules.exposed && !proxied && !given->tls_cert)
        program_misused("--listen %s would carry tokens over the network in clear. Give --tls-cert "
                        "and --tls-key, or --tls-proxy yes if clients come only through a proxy "
                        "that provides TLS",
                        options->listen);
}

/* The rest of the memory is for the connections, the database and the local workers. */
static void share_out_memory(const OptionTexts *given, ServerOptions *options)
{
    uint64_t usual = host_memory() / 2;
    uint64_t bytes =
        program_size("--request-memory", given->request_memory, MAX(usual, MIN_REQUEST_MEMORY));
    if (bytes < MIN_REQUEST_MEMORY)
        program_misused("--request-memory must be at least %dM", MIN_REQUEST_MEMORY >> 20);
    options->request_memory_bytes = bytes;
    options->model_cache_bytes =
        program_size("--model-cache", given->model_cache, MAX(bytes / 4, 512 << 20));
}

static void convert(const OptionTexts *given, ServerOptions *options)
{
    check_tls(given, options);
    options->http = (HttpOptions){
        .max_connections = program_count("--max-connections", given->max_connections, 100000, 0),
        .tls_certificate = read_pem("--tls-cert", given->tls_cert),
        .tls_key = read_pem("--tls-key", given->tls_key),
    };
    options->threads = program_count("--threads", given->threads, MAX_THREADS, host_threads());
    options->lease_timeout = program_duration("--lease-timeout", given->lease_timeout, 2, 10);
    options->checkpoint_every = program_duration("--checkpoint-every", given->checkpoint_every,
                                                 MIN_CHECKPOINT_INTERVAL_S, 30);
    options->rules.max_dataset_bytes =
        program_size("--max-dataset-size", given->max_dataset, DATASET_MAX_BYTES);
    options->rules.max_import_bytes = program_size("--max-import-size", given->max_import, 1 << 30);
    share_out_memory(given, options);
    options->rules.max_classes =
        program_count("--max-classes", given->max_classes, MODEL_MAX_CLASSES, DATASET_MAX_CLASSES);
    options->rules.storage_quota = program_size("--storage-quota", given->storage_quota, 0);
    options->rules.job_quota = program_count("--job-quota", given->job_quota, INT_MAX, 0);
    options->retention = (Retention){
        .jobs = retention("--keep-jobs", given->keep_jobs),
        .datasets = retention("--keep-datasets", given->keep_datasets),
        .models = retention("--keep-models", given->keep_models),
    };
}

static void pass_on(GStrvBuilder *arguments, const char *option, const char *value)
{
    if (value)
        g_strv_builder_add_many(arguments, option, value, NULL);
}

static char **worker_options(const OptionTexts *given)
{
    /* Only workers use these, but a mistake should stop the server. */
    program_size("--memory", given->memory, 0);
    program_duration("--hang-timeout", given->hang_timeout, MIN_HANG_TIMEOUT_S, 0);
    if (given->xclbin && !g_file_test(given->xclbin, G_FILE_TEST_IS_REGULAR))
        program_misused("--xclbin: there is no file %s", given->xclbin);

    g_autoptr(GStrvBuilder) passed = g_strv_builder_new();
    pass_on(passed, "--xclbin", given->xclbin);
    pass_on(passed, "--threads", given->threads);
    pass_on(passed, "--memory", given->memory);
    pass_on(passed, "--hang-timeout", given->hang_timeout);
    return g_strv_builder_end(passed);
}

static void settle_defaults(ServerOptions *options)
{
    g_autofree char *usual = g_build_filename(g_get_user_data_dir(), "svmpool", NULL);
    if (!options->data_dir)
        options->data_dir = g_intern_string(usual);
    if (!*options->data_dir)
        program_misused("--data-dir is empty");
    if (!options->listen)
        options->listen = "127.0.0.1:8080";
    if (!options->workers)
        options->workers = "auto";
    if (options->worker_listen && !g_str_has_prefix(options->worker_listen, "tcp://"))
        program_misused("--worker-listen needs tcp://ADDRESS:PORT");
}

ServerOptions server_options_parse(int argc, char **argv)
{
    ServerOptions options = {0};
    OptionTexts given = {0};
    const GOptionEntry entries[] = {
        OPTION("data-dir", "DIR", &options.data_dir,
               "Where everything is kept (default: ~/.local/share/svmpool)"),
        OPTION("listen", "HOST:PORT", &options.listen, "The API (default: 127.0.0.1:8080)"),
        OPTION("tls-cert", "FILE", &given.tls_cert, "Serve HTTPS with this certificate chain"),
        OPTION("tls-key", "FILE", &given.tls_key, "The certificate's private key"),
        OPTION("tls-proxy", "yes|no", &given.tls_proxy,
               "A proxy provides TLS, so plain HTTP may be served beyond loopback"),
        OPTION("max-connections", "N", &given.max_connections,
               "HTTP connections (default: 1000, or fewer under a tight limit)"),
        OPTION("workers", "DEVICES", &options.workers,
               "Local workers: auto (default), none, or a list such as cpu,xrt:0"),
        OPTION("worker-listen", "tcp://ADDRESS:PORT", &options.worker_listen,
               "Admit workers from other hosts"),
        OPTION("worker-key-file", "FILE", &options.worker_key_file,
               "Where to write the first worker key (default: DIR/worker.key)"),
        OPTION("xclbin", "FILE", &given.xclbin, "The kernels for Alveo cards"),
        OPTION("threads", "N", &given.threads,
               "For each worker, and for the server's own work (default: one for each core)"),
        OPTION("memory", "SIZE", &given.memory, "The most that each worker's device may allocate"),
        OPTION("hang-timeout", "TIME", &given.hang_timeout,
               "Replace an executor that does nothing for so long (default: 30s)"),
        OPTION("lease-timeout", "TIME", &given.lease_timeout,
               "Give up on a worker that is silent for so long (default: 10s)"),
        OPTION("checkpoint-every", "TIME", &given.checkpoint_every,
               "How often a running job saves its state (default: 30s)"),
        OPTION("max-dataset-size", "SIZE", &given.max_dataset,
               "The largest upload, after decompression too (default: 16G)"),
        OPTION("max-import-size", "SIZE", &given.max_import,
               "The largest model file to import (default: 1G)"),
        OPTION("max-classes", "N", &given.max_classes, "Classes in a dataset (default: 1000)"),
        OPTION("request-memory", "SIZE", &given.request_memory,
               "For requests and open models together (default: half of the memory)"),
        OPTION("model-cache", "SIZE", &given.model_cache,
               "Of that, for keeping models open (default: a quarter, and at least 512M)"),
        OPTION("storage-quota", "SIZE", &given.storage_quota, "What each user may store"),
        OPTION("job-quota", "N", &given.job_quota,
               "Jobs that each user may have queued or running"),
        OPTION("keep-jobs", "TIME", &given.keep_jobs, "Delete jobs so long after they end, as 30d"),
        OPTION("keep-datasets", "TIME", &given.keep_datasets, "Delete datasets unused for so long"),
        OPTION("keep-models", "TIME", &given.keep_models, "Delete models of this age"),
        {0},
    };
    program_start(argc, argv, "Serves the svmpool API, and runs a worker for each device.",
                  entries);
    settle_defaults(&options);
    convert(&given, &options);
    options.worker_options = worker_options(&given);
    return options;
}

void server_options_clear(ServerOptions *options)
{
    g_free((char *)options->http.tls_certificate);
    g_free((char *)options->http.tls_key);
    g_strfreev(options->worker_options);
}
