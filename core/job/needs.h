/* What a job demands of a device: enough to place it without its dataset at hand. */
#pragma once

#include "core/job/spec.h"

typedef struct {
    Backend backend;
    bool float64;
    AccelKernelType kernel; /* linear, which every device has, if the job needs none */
    bool analytics;
    uint64_t columns;            /* that a device must hold, once unused ones are dropped */
    uint64_t memory_bytes;       /* to within a factor of two, without caches that shrink to fit */
    uint64_t host_bytes;         /* the part of that which is on the host, even with a card */
    double work;                 /* multiply-adds, to within a factor of ten or so */
    uint64_t least_output_bytes; /* 0 if unknown; it is only for the submission */
} JobNeeds;

/* For a resolved job. It reads no rows. */
JobNeeds job_needs(const JobSpec *spec, const Dataset *train);

/* Whether a device of this back end ("cpu", "xrt" ...) can run the job. If not, `why` says so as
 * FAULT_UNSUITED. */
MUST_CHECK bool job_suits(const JobNeeds *needs, const char *backend, const AccelInfo *device,
                          Fault *why);

/* {backend, float64, precomputed, analytics, columns, memory_bytes, host_bytes, work}, and back. */
json_t *job_needs_json(const JobNeeds *needs);
MUST_CHECK bool job_needs_parse(json_t *json, JobNeeds *needs, Fault *fault);
