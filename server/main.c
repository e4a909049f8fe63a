#include <glib-unix.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include "accel/host.h"
#include "core/wire/program.h"
#include "server/api/api.h"
#include "server/http/http.h"
#include "server/options.h"
#include "server/queue/supervisor.h"

#define TIDY_INTERVAL_MS 500

typedef struct {
    Api api;
    Http *http;
    Supervisor *supervisor;
} Server;

static bool open_api(Api *api, const ServerOptions *options, char **devices, Fault *fault)
{
    *api = (Api){
        .max_dataset_bytes = options->max_dataset_bytes,
        .max_model_bytes = options->max_import_bytes,
        .max_classes = options->max_classes,
    };
    AccelError error;
    api->cpu = accel_open("cpu", &(AccelOptions){.threads = options->threads}, &error);
    if (!api->cpu)
        return fault_from_accel(fault, &error);
    api->store = store_open(options->data_dir, fault);
    if (!api->store)
        return false;
    api->models = model_cache_new(api->store, options->model_cache_bytes);

    const SchedulerRules rules = {
        .lease_timeout = options->lease_timeout,
        .cpu_expected = g_strv_contains((const char *const *)devices, "cpu"),
    };
    api->queue = queue_new(api->store, &rules, fault);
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
    Site site = {.routes = API_ROUTES, .api = &server->api};
    g_auto(GStrv) devices = supervisor_devices(options->workers, fault);
    if (!devices || !open_api(&server->api, options, devices, fault) ||
        !auth_load(&site.auth, server->api.store->directory, fault))
        return false;

    int socket = http_listen(options->listen, fault);
    server->http = socket < 0 ? NULL : http_start(socket, &site, fault);
    if (!server->http)
        return false;
    server->supervisor = start_workers(&server->api, options, devices);

    g_autofree char *url = http_url(socket);
    printf("svmpool is listening on %s\n", url);
    fflush(stdout);
    return true;
}

static void server_stop(Server *server)
{
    Api *api = &server->api;
    if (api->queue)
        queue_close(api->queue);
    g_clear_pointer(&server->supervisor, supervisor_free);
    g_clear_pointer(&server->http, http_stop);
    g_clear_pointer(&api->queue, queue_free);
    g_clear_pointer(&api->models, model_cache_free);
    g_clear_pointer(&api->store, store_close);
    accel_close(api->cpu);
}

static gboolean quit(void *loop)
{
    g_main_loop_quit(loop);
    return G_SOURCE_CONTINUE;
}

static gboolean tidy(void *db)
{
    db_tidy(db);
    return G_SOURCE_CONTINUE;
}

/* An upload holds a socket and several files open. */
static void allow_many_files(void)
{
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});
}

int main(int argc, char **argv)
{
    host_limit_spinning(argv);
    g_auto(ServerOptions) options = server_options_parse(argc, argv);
    umask(0077);
    allow_many_files();
    if (sodium_init() < 0)
        g_error("there is no source of random numbers");

    g_autoptr(GMainLoop) loop = g_main_loop_new(NULL, false);
    g_unix_signal_add(SIGTERM, quit, loop);
    g_unix_signal_add(SIGINT, quit, loop);

    Server server = {0};
    Fault fault;
    bool started = server_start(&server, &options, &fault);
    if (started) {
        g_timeout_add(TIDY_INTERVAL_MS, tidy, server.api.store->db);
        g_main_loop_run(loop);
    } else {
        fault_log(&fault);
    }
    server_stop(&server);
    return started ? EXIT_SUCCESS : EXIT_FAILURE;
}
