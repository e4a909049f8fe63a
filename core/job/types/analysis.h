/* What the jobs that look at data have in common: kmeans, profile and graph. docs/analytics.md
 * describes them. */
#pragma once

#include "core/run/job_run.h"

/* The memory for one item: a row to cluster, a centre's value, a value to rank or an edge's end. */
#define BYTES_PER_ITEM 32

/* Refuses a device or a precision that has no analytics. */
MUST_CHECK bool analysis_check(JobSpec *spec, Fault *fault);
JobNeeds analysis_needs(const JobSpec *spec, double memory_bytes, JobWork work);
/* Sends the job's output, and frees it. */
MUST_CHECK bool analysis_output(const JobRun *run, GString *csv, Fault *fault);

/* A number in a result, which is also a cell of the CSV output. */
typedef struct {
    const char *name;
    double value; /* null, or an empty cell, unless it is finite */
} Figure;

void figures_to_json(const Figure *figures, size_t count, json_t *object);
/* Both end a line that has been begun. */
void figures_to_heading(const Figure *figures, size_t count, GString *csv);
void figures_to_row(const Figure *figures, size_t count, GString *csv);
