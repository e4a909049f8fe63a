/* A monitoring system is not a user, so /metrics names no owner, job or dataset. */
#include "server/api/api.h"

#include "server/store/upkeep.h"

static const char *const WORKER_STATES[] = {"idle", "busy", "draining", "drained", "quarantined"};

static void write_queue(GString *text, const json_t *counts)
{
    write_family(text, "jobs", "gauge", "Jobs that have not ended.");
    write_sample(text, "jobs", json_number(counts, "queued"), "state", "queued", NULL);
    write_sample(text, "jobs", json_number(counts, "running"), "state", "running", NULL);
    write_family(text, "queue_age_seconds", "gauge", "How old the oldest queued job is.");
    write_sample(text, "queue_age_seconds", json_number(counts, "oldest_queued_s"), NULL);
}

static void write_workers(GString *text, const json_t *workers)
{
    size_t w;
    const json_t *worker;
    write_family(text, "workers", "gauge", "Connected workers.");
    for (size_t s = 0; s < G_N_ELEMENTS(WORKER_STATES); s++) {
        double count = 0;
        json_array_foreach (workers, w, worker)
            count += g_strcmp0(json_text(worker, "state"), WORKER_STATES[s]) == 0;
        write_sample(text, "workers", count, "state", WORKER_STATES[s], NULL);
    }
    write_family(text, "device_busy_seconds_total", "counter",
                 "Time that a device has spent on tasks.");
    json_array_foreach (workers, w, worker)
        write_sample(text, "device_busy_seconds_total", json_number(worker, "busy_s"), "worker",
                     json_text(worker, "id"), "host", json_text(worker, "host"), "device",
                     json_text(json_object_get(worker, "device"), "id"), NULL);
}

bool metrics_get(Api *api, Request *request, Fault *fault)
{
    json_auto_t *counts = store_job_counts(api->store, fault);
    if (!counts)
        return false;
    json_auto_t *workers =
        queue_workers(api->queue, &(Account){.sees_all = true}, (Page){.size = INT64_MAX});
    GString *text = g_string_new(NULL);
    write_queue(text, counts);
    write_workers(text, json_object_get(workers, "items"));
    write_family(text, "disk_free_bytes", "gauge", "Room left for the data directory.");
    write_sample(text, "disk_free_bytes", (double)store_free_bytes(api->store), NULL);
    metrics_write(api->metrics, text);
    return reply_bytes(request, "text/plain; version=0.0.4", g_string_free_to_bytes(text));
}
