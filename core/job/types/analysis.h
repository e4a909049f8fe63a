/* The jobs that look at data and train no SVM: kmeans, profile and graph. docs/analytics.md
 * describes them. */
#pragma once

#include "core/job/needs.h"
#include "core/run/job_run.h"

static inline bool job_is_analysis(const JobSpec *spec)
{
    return spec->job_type >= JOB_KMEANS && spec->job_type <= JOB_GRAPH;
}

bool analysis_takes(JobType type, const char *parameter);
/* Finishes a spec whose members have been read from `json`. */
MUST_CHECK bool analysis_spec_read(JobSpec *spec, json_t *json, Fault *fault);

/* These stand in for job_spec_resolve(), job_needs() and job_run(). */
MUST_CHECK bool analysis_resolve(JobSpec *spec, const Dataset *dataset, json_t *warnings,
                                 Fault *fault);
JobNeeds analysis_needs(const JobSpec *spec, const Dataset *dataset);
MUST_CHECK bool analysis_run(JobRunner *runner, const JobSpec *spec, const Dataset *dataset,
                             const JobMonitor *monitor, JobOutcome *outcome, Fault *fault);

/* Each fills in the outcome's result, and its model or its output. */
typedef bool Analysis(Session *session, JobOutcome *outcome, Fault *fault);
MUST_CHECK Analysis analyse_clusters, analyse_columns, analyse_graph;

/* A number in a result, which is also a cell of the CSV output. */
typedef struct {
    const char *name;
    double value; /* null, or an empty cell, unless it is finite */
} Figure;

void figures_to_json(const Figure *figures, size_t count, json_t *object);
/* Both end a line that has been begun. */
void figures_to_heading(const Figure *figures, size_t count, GString *csv);
void figures_to_row(const Figure *figures, size_t count, GString *csv);
