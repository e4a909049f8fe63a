/* What scheduler.c (leases and workers) and scheduler_times.c (how long they will take) share. */
#pragma once

#include "server/queue/backlog.h"
#include "server/queue/placement.h"

struct Scheduler {
    SchedulerRules rules;
    SchedulerPort port;
    Backlog *backlog;
    GHashTable *leases;  /* token -> Task */
    GHashTable *workers; /* id -> Worker; owns them */
    int64_t arrivals;
    int64_t stepped_at;
    int64_t complete_at;  /* when no absent worker is expected any more; 0 once that has come */
    bool needs_dispatch;  /* something may have become possible since the last dispatch */
    int64_t dispatch_at;  /* not before: the port has failed */
    int64_t review_at;    /* INT64_MAX unless a task passes over an idle worker */
    int64_t departure_at; /* of a worker; at first, the start */
    Experience experience;
};

Fleet current_fleet(const Scheduler *scheduler);
void fleet_clear(Fleet *fleet);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Fleet, fleet_clear)

/* In seconds, for a worker that is not free now. */
double time_until_free(const Scheduler *scheduler, const Worker *worker);
