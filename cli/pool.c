#include "cli/pool.h"

#include <signal.h>

#include "cli/output.h"
#include "cli/progress.h"
#include "cli/table_options.h"
#include "core/model/formats/export.h"
#include "core/program/sha256.h"

#define POLL "?wait=0.25" /* also the longest that Ctrl-C goes unnoticed */
#define RETRY_PAUSE_US (250 * 1000)

static const int STOP_SIGNALS[] = {SIGINT, SIGTERM};
static volatile sig_atomic_t stop_signal;

json_t *pool_store(Client *client, const char *collection, const char *file, const char *name,
                   const json_t *table, Fault *fault)
{
    g_autofree char *own_name = g_filename_display_basename(file);
    g_autofree char *query = path_with("?name=%s", name ? name : own_name);
    g_autofree char *reading = table_query(table);
    g_autofree char *path = g_strconcat(collection, query, reading, NULL);
    json_t *stored = client_call(client, (Request){.path = path, .file = file}, fault);
    if (!stored && fault->line)
        fault_prefix(fault, "%s", file);
    return stored;
}

/* The server never guesses that a file is an edge list, so such a dataset must be asked for. */
static bool is_read_alike(const json_t *dataset, const json_t *wanted)
{
    const char *format = json_text(wanted, "format"), *stored = json_text(dataset, "format");
    if (format ? g_strcmp0(format, stored) != 0 : g_strcmp0(stored, "edges") == 0)
        return false;
    json_auto_t *options = json_deep_copy(wanted);
    json_object_del(options, "format");
    const json_t *used = json_at(dataset, "table.options");
    return json_object_size(options) ? json_equal(options, used) : json_object_size(used) == 0;
}

json_t *pool_dataset(Client *client, const char *file, const json_t *table, Fault *fault)
{
    /* A pipe can be read only once. If a file cannot be read, the upload reports that. */
    bool regular = !g_str_equal(file, "-") && g_file_test(file, G_FILE_TEST_IS_REGULAR);
    g_autofree char *hash = regular ? sha256_of_file(file, &(Fault){0}) : NULL;
    if (hash) {
        g_autofree char *path = path_with("/v1/datasets?sha256=%s", hash);
        json_auto_t *page = client_call(client, (Request){.path = path}, fault);
        if (!page)
            return NULL;
        size_t d;
        json_t *known;
        json_array_foreach (json_object_get(page, "items"), d, known)
            if (is_read_alike(known, table))
                return json_incref(known);
    }
    return pool_store(client, "/v1/datasets", file, NULL, table, fault);
}

json_t *pool_cancel(Client *client, const char *job_id, Fault *fault)
{
    g_autofree char *path = path_with("/v1/jobs/%s/cancel", job_id);
    return client_call(client, (Request){.method = "POST", .path = path}, fault);
}

GBytes *pool_export(Client *client, const char *model_id, const char *format, const char *output,
                    Fault *fault)
{
    if (!format)
        format = export_format_of_path(output)->name;
    g_autofree char *endpoint = path_with("/v1/models/%s/export", model_id);
    g_autofree char *query = path_with("?format=%s", format);
    g_autofree char *path = g_strconcat(endpoint, query, NULL);
    return client_fetch(client, (Request){.path = path}, fault);
}

static bool in_state(const json_t *job, const char *state)
{
    return g_strcmp0(json_text(job, "state"), state) == 0;
}

bool job_succeeded(const json_t *job, Fault *fault)
{
    const json_t *error = json_object_get(job, "error");
    if (in_state(job, "succeeded"))
        return true;
    if (!in_state(job, "failed"))
        return fault_set(fault, ERR_CANCELLED, "job %s was cancelled", json_text(job, "id"));
    fault_from_problem(fault, FAULT_UNSOLVED, error);
    return fault_prefix(fault, "job %s failed", json_text(job, "id"));
}

/* A job that no worker can run might wait for ever, so that is said even without a terminal. */
static void show_job(const json_t *job, bool *told_stuck)
{
    const json_t *waiting = json_object_get(job, "waiting");
    const char *reason = json_text(waiting, "message");
    if (!reason) {
        json_auto_t *progress =
            json_pack("{s:O*}", "remaining_s", json_object_get(job, "remaining_s"));
        json_object_update(progress, json_object_get(job, "progress"));
        progress_show_job(progress, number_at(job, "spec.tolerance"));
        return;
    }
    if (!*told_stuck && !waiting_is(waiting, WAIT_WORKERS_BUSY)) {
        progress_clear();
        note("job %s is waiting: %s", json_text(job, "id"), reason);
        *told_stuck = true;
    }
    progress_show(0, "queued: %s", reason);
}

/* If a signal comes, returns NULL with no fault. */
static json_t *follow(Client *client, const char *job_id, Fault *fault)
{
    g_autofree char *path = path_with("/v1/jobs/%s" POLL, job_id);
    gint64 heard_at = g_get_monotonic_time();
    bool told_stuck = false;
    while (!stop_signal) {
        json_auto_t *job = client_call(client, (Request){.path = path}, fault);
        if (job && !in_state(job, "queued") && !in_state(job, "running"))
            return g_steal_pointer(&job);
        if (job) {
            heard_at = g_get_monotonic_time();
            show_job(job, &told_stuck);
        } else if (fault->kind == FAULT_INTERNAL &&
                   g_get_monotonic_time() - heard_at < client_timeout(client)) {
            progress_show(0, "waiting for the server to come back");
            g_usleep(RETRY_PAUSE_US);
        } else {
            break;
        }
    }
    return NULL;
}

/* A job's warnings only grow, so at its end those that it had at first are skipped. */
static json_t *follow_and_warn(Client *client, const json_t *first, Fault *fault)
{
    const json_t *early = json_object_get(first, "warnings");
    note_warnings(early);
    json_t *job = follow(client, json_text(first, "id"), fault);
    progress_clear();

    const json_t *all = json_object_get(job, "warnings");
    json_auto_t *late = json_array();
    for (size_t w = json_array_size(early); w < json_array_size(all); w++)
        json_array_append(late, json_array_get(all, w));
    note_warnings(late);
    return job;
}

json_t *pool_wait(Client *client, const char *job_id, Fault *fault)
{
    /* A server that is absent from the start is more likely a wrong address than a restart. */
    g_autofree char *path = path_with("/v1/jobs/%s", job_id);
    json_auto_t *found = client_call(client, (Request){.path = path}, fault);
    return found ? follow_and_warn(client, found, fault) : NULL;
}

static void remember_signal(int number)
{
    stop_signal = number;
    client_shorten_timeout();
}

/* A second signal ends the process at once. One that the shell ignores stays ignored. */
static void handle_stop_signals(void (*handler)(int))
{
    for (size_t s = 0; s < G_N_ELEMENTS(STOP_SIGNALS); s++) {
        struct sigaction before, after = {.sa_handler = handler, .sa_flags = SA_RESETHAND};
        sigaction(STOP_SIGNALS[s], NULL, &before);
        if (before.sa_handler != SIG_IGN)
            sigaction(STOP_SIGNALS[s], &after, NULL);
    }
}

static void abandon(Client *client, const char *job_id)
{
    Fault fault;
    json_auto_t *job = pool_cancel(client, job_id, &fault);
    if (job)
        note("cancelled job %s", job_id);
    else
        note("job %s was not cancelled: %s", job_id, fault.message);
}

json_t *pool_run(Client *client, const json_t *spec, Fault *fault)
{
    handle_stop_signals(remember_signal);
    json_auto_t *queued = client_call(client, (Request){.path = "/v1/jobs", .json = spec}, fault);
    const char *id = json_text(queued, "id");
    json_t *job = queued ? follow_and_warn(client, queued, fault) : NULL;
    handle_stop_signals(SIG_DFL);
    if (queued && !job && stop_signal)
        abandon(client, id);
    else if (queued && !job)
        fault_prefix(fault, "lost sight of job %s", id);
    if (stop_signal)
        raise(stop_signal); /* so that a shell's loop stops too */
    return job;
}
