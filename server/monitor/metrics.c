#include "server/monitor/metrics.h"

#include <jansson.h>

#include "core/base/number.h"

#define OTHER "other"

/* Every series exists from the start, or Prometheus's increase() would miss its first count. */
static const struct {
    const char *name, *label, *help, *values;
} FAMILIES[COUNTERS] = {
    [COUNT_RESPONSES] =
        {"http_responses_total", "status", "HTTP responses.",
         "200 201 202 204 400 401 403 404 405 408 409 413 415 422 429 500 503 507 " OTHER},
    [COUNT_JOBS_ENDED] = {"jobs_ended_total", "state", "Jobs that have ended.",
                          "succeeded failed cancelled"},
    [COUNT_RETRIES] = {"retries_total", "cause", "Tasks that went back to the queue.",
                       "audit_disputed audit_failed dataset_corrupt device_failed device_hung "
                       "device_too_small device_unsupported disk_full executor_crashed "
                       "executor_hung key_revoked out_of_memory process_lost result_not_stored "
                       "server_lost worker_drained worker_lost worker_stopped " OTHER},
    [COUNT_CHECKPOINTS] = {"checkpoints_total", "outcome", "Checkpoints of running tasks.",
                           "saved refused unreadable"},
    [COUNT_REFUSED_WORKERS] = {"refused_workers_total", "cause", "Workers that were turned away.",
                               "key"},
};
static const char *const PHASE_NAMES[PHASES] = {"queue", "load", "train"};
static const double BUCKETS[] = {0.001, 0.01, 0.1, 1, 10, 100, 1000, 10000};

typedef struct {
    double within[G_N_ELEMENTS(BUCKETS)];
    double count, sum;
} Histogram;

struct Metrics {

    GMutex lock;              /* guards what follows */
    json_t *counts[COUNTERS]; /* by label */
    Histogram phases[PHASES];
};

Metrics *metrics_new(void)
{
    Metrics *metrics = g_new0(Metrics, 1);
    g_mutex_init(&metrics->lock);
    for (int c = 0; c < COUNTERS; c++) {
        metrics->counts[c] = json_object();
        g_auto(GStrv) values = g_strsplit(FAMILIES[c].values, " ", -1);
        for (char **value = values; *value; value++)
            json_object_set_new(metrics->counts[c], *value, json_integer(0));
    }
    return metrics;
}

void metrics_free(Metrics *metrics)
{
    for (int c = 0; c < COUNTERS; c++)
        json_decref(metrics->counts[c]);
    g_mutex_clear(&metrics->lock);
    g_free(metrics);
}

void metrics_count(Metrics *metrics, Counter counter, const char *label)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&metrics->lock);
    json_t *count = json_object_get(metrics->counts[counter], label);
    if (!count)
        count = json_object_get(metrics->counts[counter], OTHER);
    json_integer_set(count, json_integer_value(count) + 1);
}

void metrics_time(Metrics *metrics, Phase phase, double seconds)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&metrics->lock);
    Histogram *histogram = &metrics->phases[phase];
    for (size_t b = 0; b < G_N_ELEMENTS(BUCKETS); b++)
        histogram->within[b] += seconds <= BUCKETS[b];
    histogram->count++;
    histogram->sum += seconds;
}

void write_family(GString *text, const char *name, const char *type, const char *help)
{
    g_string_append_printf(text, "# HELP svmpool_%s %s\n# TYPE svmpool_%s %s\n", name, help, name,
                           type);
}

void write_sample(GString *text, const char *name, double value, ...)
{
    g_string_append_printf(text, "svmpool_%s", name);
    va_list labels;
    va_start(labels, value);
    char separator = '{';
    for (const char *label; (label = va_arg(labels, const char *)); separator = ',') {
        g_autoptr(GString) escaped = g_string_new(va_arg(labels, const char *));
        g_string_replace(escaped, "\\", "\\\\", 0);
        g_string_replace(escaped, "\"", "\\\"", 0);
        g_string_replace(escaped, "\n", "\\n", 0);
        g_string_append_printf(text, "%c%s=\"%s\"", separator, label, escaped->str);
    }
    va_end(labels);
    g_string_append_printf(text, "%s %s\n", separator == ',' ? "}" : "", number_text(value).text);
}

static void write_histogram(GString *text, const char *phase, const Histogram *histogram)
{
    for (size_t b = 0; b < G_N_ELEMENTS(BUCKETS); b++)
        write_sample(text, "phase_seconds_bucket", histogram->within[b], "phase", phase, "le",
                     number_text(BUCKETS[b]).text, NULL);
    write_sample(text, "phase_seconds_bucket", histogram->count, "phase", phase, "le", "+Inf",
                 NULL);
    write_sample(text, "phase_seconds_sum", histogram->sum, "phase", phase, NULL);
    write_sample(text, "phase_seconds_count", histogram->count, "phase", phase, NULL);
}

void metrics_write(Metrics *metrics, GString *text)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&metrics->lock);
    for (int c = 0; c < COUNTERS; c++) {
        write_family(text, FAMILIES[c].name, "counter", FAMILIES[c].help);
        const char *label;
        json_t *count;
        json_object_foreach (metrics->counts[c], label, count)
            write_sample(text, FAMILIES[c].name, json_number_value(count), FAMILIES[c].label, label,
                         NULL);
    }
    write_family(text, "phase_seconds", "histogram",
                 "Time that finished tasks spent in each phase.");
    for (int p = 0; p < PHASES; p++)
        write_histogram(text, PHASE_NAMES[p], &metrics->phases[p]);
}
