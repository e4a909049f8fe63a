#include <glib-unix.h>
#include <sodium.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "accel/host.h"
#include "core/program/device.h"
#include "core/program/heap.h"
#include "core/program/program.h"
#include "server/api/api.h"
#include "server/options.h"
#include "server/queue/supervisor.h"
#include "server/work/limits.h"

#define TIDY_INTERVAL_MS 500
#define STOP_TIMEOUT_S 3
#define LOOKUPS_AT_ONCE 4
#define COLLECT_INTERVAL (10 * G_TIME_SPAN_MINUTE)

typedef struct {
    Api api;
    Http *http;
    Supervisor *supervisor;
    Retention retention;
    int64_t collect_at;
} Server;

static bool open_api(Api *api, const ServerOptions *options, char **devices, Fault *fault)
{
    *api = (Api){
        .rules = options->rules,
        .metrics = metrics_new(),
        .lookups = thread_pool_new_threadless(LOOKUPS_AT_ONCE),
        .budget = budget_new(options->request_memory_bytes),
    };
    const char *metrics_token = g_getenv("SVMPOOL_METRICS_TOKEN");
    if (metrics_token && *metrics_token)
        api->metrics_token_hash = token_hash(metrics_token);
    api->cpu = device_open(NULL, &(AccelOptions){.threads = 1}, fault);
    if (!api->cpu)
        return false;
    api->pool = thread_pool_new(options->threads, fault);
    api->store = api->pool ? store_open(options->data_dir, fault) : NULL;
    if (!api->store || !secrets_load(&api->secrets, api->store, options->worker_key_file, fault))
        return false;
    store_keep_reserve(api->store);
    api->models = model_cache_new(api->store, api->budget, options->model_cache_bytes);
    api->spool = answer_spool_new(api->store);

    const QueueOptions queue = {
        .rules.lease_timeout = options->lease_timeout,
        .rules.cpu_expected =
            g_strv_contains((const char *const *)devices, BACKENDS[BACKEND_HOST].name),
        .checkpoint_every = options->checkpoint_every,
        .tcp_endpoint = options->worker_listen,
        .secret_key = api->secrets.secret_key,
    };
    api->queue = queue_new(api->store, api->metrics, &queue, fault);
    return api->queue != NULL;
}

static Supervisor *start_workers(const Api *api, const ServerOptions *options, char **devices)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, "--dataset-dir", api->store->dataset_dir, NULL);
    g_strv_builder_addv(builder, (const char **)options->worker_options);
    g_auto(GStrv) arguments = g_strv_builder_end(builder);
    return supervisor_new(api->queue, devices, arguments);
}

/* Stop the server after a failure too. */
static bool server_start(Server *server, const ServerOptions *options, Fault *fault)
{
    const Site site = api_site(&server->api);
    g_auto(GStrv) devices = supervisor_devices(options->workers, fault);
    if (!devices || !open_api(&server->api, options, devices, fault))
        return false;

    HttpOptions http = options->http;
    if (!http.max_connections)
        http.max_connections = process_connection_limit(options->threads, g_strv_length(devices));
    int socket = http_listen(options->listen, fault);
    server->http = socket < 0 ? NULL : http_start(socket, &site, &http, fault);
    if (!server->http)
        return false;
    server->supervisor = start_workers(&server->api, options, devices);

    g_autofree char *url = http_url(socket, options->http.tls_key ? "https" : "http");
    const char *tcp = queue_tcp_endpoint(server->api.queue);
    printf("svmpool is listening %s%s%son %s\n", tcp ? "for workers on " : "", tcp ? tcp : "",
           tcp ? " and " : "", url);
    fflush(stdout);
    return true;
}

static void leave_now(int signal)
{
    (void)signal;
    _exit(EXIT_SUCCESS);
}

/* Requests stop within a batch. One that is in a longer step is not waited for: its client is gone,
 * and whatever has been acknowledged is on disk. */
static void stop_requests(Server *server)
{
    signal(SIGALRM, leave_now);
    alarm(STOP_TIMEOUT_S);
    g_clear_pointer(&server->http, http_stop);
    alarm(0);
}

static void server_stop(Server *server)
{
    Api *api = &server->api;
    if (api->queue)
        queue_close(api->queue);
    g_clear_pointer(&server->supervisor, supervisor_free);
    stop_requests(server);
    g_clear_pointer(&api->queue, queue_free);
    g_clear_pointer(&api->models, model_cache_free);
    g_clear_pointer(&api->spool, answer_spool_free);
    g_clear_pointer(&api->pool, thread_pool_free);
    g_clear_pointer(&api->lookups, thread_pool_free);
    g_clear_pointer(&api->budget, budget_free);
    g_clear_pointer(&api->store, store_close);
    g_clear_pointer(&api->metrics, metrics_free);
    g_free(api->metrics_token_hash);
    accel_close(api->cpu);
}

static gboolean quit(void *loop)
{
    g_main_loop_quit(loop);
    return G_SOURCE_CONTINUE;
}

/* Often enough that nothing stays much longer than was asked. */
static int64_t collect_interval(const Retention *retention)
{
    const int64_t ages[] = {retention->jobs, retention->datasets, retention->models};
    int64_t interval = COLLECT_INTERVAL;
    for (size_t a = 0; a < G_N_ELEMENTS(ages); a++)
        if (ages[a])
            interval = MIN(interval, ages[a] / 2);
    return interval;
}

static gboolean tidy(void *pointer)
{
    Server *server = pointer;
    Store *store = server->api.store;
    int64_t now = g_get_monotonic_time();
    if (now >= server->collect_at) {
        bool more = false;
        Fault fault;
        bool collected = store_collect(store, &server->retention, &more, &fault);
        if (!collected)
            fault_log(&fault);
        server->collect_at = collected && more ? now : now + collect_interval(&server->retention);
    }
    store_tidy(store);
    heap_return_memory(server->api.cpu->info.memory_bytes);
    return G_SOURCE_CONTINUE;
}

int main(int argc, char **argv)
{
    host_limit_spinning(argv); /* the local workers inherit it */
    process_fit_limits();
    g_auto(ServerOptions) options = server_options_parse(argc, argv);
    umask(0077);
    if (sodium_init() < 0)
        g_error("there is no source of random numbers");

    g_autoptr(GMainLoop) loop = g_main_loop_new(NULL, false);
    g_unix_signal_add(SIGTERM, quit, loop);
    g_unix_signal_add(SIGINT, quit, loop);

    Server server = {.retention = options.retention};
    Fault fault;
    bool started = server_start(&server, &options, &fault);
    if (started) {
        g_timeout_add(TIDY_INTERVAL_MS, tidy, &server);
        g_main_loop_run(loop);
    } else {
        fault_log(&fault);
    }
    server_stop(&server);
    return started ? EXIT_SUCCESS : EXIT_FAILURE;
}
