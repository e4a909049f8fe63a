/* Counters and histograms since the server started, as Prometheus text. Any thread may call it. */
#pragma once

#include <glib.h>

typedef enum {
    COUNT_RESPONSES,
    COUNT_JOBS_ENDED,
    COUNT_RETRIES,
    COUNT_CHECKPOINTS,
    COUNT_REFUSED_WORKERS,
    COUNTERS,
} Counter;

typedef enum {
    PHASE_QUEUE,
    PHASE_LOAD,
    PHASE_TRAIN,
    PHASES,
} Phase;

typedef struct Metrics Metrics;

Metrics *metrics_new(void);
void metrics_free(Metrics *metrics);

/* `label` is the value of the counter's one label. One that is not foreseen counts as "other". */
void metrics_count(Metrics *metrics, Counter counter, const char *label);
void metrics_time(Metrics *metrics, Phase phase, double seconds);
void metrics_write(Metrics *metrics, GString *text);

/* For figures that are read at the time of the scrape. */
void write_family(GString *text, const char *name, const char *type, const char *help);
/* Label names and values alternate, ending in NULL. */
G_GNUC_NULL_TERMINATED void write_sample(GString *text, const char *name, double value, ...);
