/* What a job demands of a device: enough to place it without its dataset at hand. */
#pragma once

#include "core/cost/rates.h"
#include "core/job/spec.h"

typedef struct {
    Backend backend;
    bool float64;
    AccelKernelType kernel; /* linear, which every device has, if the job needs none */
    bool analytics;
    bool fixed_point;
    uint64_t columns;      /* that a device must hold, once unused ones are dropped */
    uint64_t memory_bytes; /* to within a factor of two, without caches that shrink to fit */
    uint64_t host_bytes;   /* the part of that which is on the host, even with a card */
    JobWork work;
    uint64_t parts; /* of a search, or about so many: they share the work with its last task */

    /* Only for the submission. */
    uint64_t least_output_bytes; /* 0 if unknown */
    const char *shortcut;        /* advice for a job that would take long, or NULL */
} JobNeeds;

/* For a resolved job. It reads no rows. */
JobNeeds job_needs(const JobSpec *spec, const Dataset *train);

/* Whether a device of this back end ("cpu", "xrt" ...) can run the job. If not, `why` says so as
 * FAULT_UNSUITED. */
MUST_CHECK bool job_suits(const JobNeeds *needs, const char *backend, const AccelInfo *device,
                          Fault *why);

/* How long the job would take if it had so many times its work. */
double job_seconds(const JobNeeds *needs, double factor, const DeviceRates *rates);
/* Appends "long_job" if the job would take an hour or more. */
void job_warn_if_long(const JobNeeds *needs, double seconds, json_t *warnings);

/* As a dry run shows it and the queue stores it, and back. */
json_t *job_needs_json(const JobNeeds *needs);
MUST_CHECK bool job_needs_parse(json_t *json, JobNeeds *needs, Fault *fault);
