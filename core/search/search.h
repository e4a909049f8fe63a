/* A search tries a grid of settings by cross-validation. It is split into parts, one for each fold
 * and gamma, which any workers may run in any order. A last task then chooses the best setting and
 * trains the job's model, as job_run() does for a plain job.
 *
 * `parts` is a JSON array with an item for each part: its outcome's result; or {"error": {code,
 * detail}} if its task failed; or null if it has not ended. */
#pragma once

#include "core/job/needs.h"
#include "core/job/task.h"

/* For a resolved job. 0 if it is no search. */
size_t search_parts(const JobSpec *spec);

/* Of the outcome, only `result`, the precision and the times are filled in. A trial that fails or
 * runs out of time is recorded there, and is no fault. */
MUST_CHECK bool search_run_part(JobRunner *runner, const JobSpec *spec, size_t part,
                                const Dataset *train, const JobMonitor *monitor,
                                JobOutcome *outcome, Fault *fault);

/* The last task, once every part has ended. */
MUST_CHECK bool search_finish(JobRunner *runner, const JobSpec *spec, json_t *parts,
                              const Dataset *train, const Dataset *test, const JobMonitor *monitor,
                              JobOutcome *outcome, Fault *fault);

/* All of its parts in turn, and then the last task. job_run() calls it for a search. */
MUST_CHECK bool search_run(JobRunner *runner, const JobSpec *spec, const Dataset *train,
                           const Dataset *test, const JobMonitor *monitor, JobOutcome *outcome,
                           Fault *fault);

/* An array with each setting's trial so far, and the same as CSV. They read no dataset. */
json_t *search_trials_json(const JobSpec *spec, json_t *parts);
GBytes *search_trials_csv(const JobSpec *spec, json_t *parts);
