/* A job of the type "predict" applies a stored model to a stored dataset, and leaves a CSV file. */
#pragma once

#include "core/job/needs.h"
#include "core/job/task.h"
#include "core/model/model.h"
#include "core/sink.h"

/* For spec.c and needs.c. */
bool prediction_takes(const char *parameter);
MUST_CHECK bool prediction_spec_check(const JobSpec *spec, json_t *json, Fault *fault);
JobNeeds prediction_needs(const JobSpec *spec, const Dataset *rows);

/* What job_spec_resolve() is to other jobs. A table's columns are matched only when the job runs.
 */
MUST_CHECK bool job_predict_check(const JobSpec *spec, const Model *model, const Dataset *rows,
                                  Fault *fault);

/* Neither reads any rows. The first is the fewest bytes that the job's output can have. The second
 * is about the most memory that the job takes, the open model included. */
uint64_t prediction_least_output(const JobSpec *spec, const Model *model, const Dataset *rows);
uint64_t prediction_memory(const JobSpec *spec, const Model *model, const Dataset *rows);

/* What job_run() is to other jobs. It writes the output a batch at a time. The outcome has no
 * model, and its result is {rows, metrics}. */
MUST_CHECK bool job_predict(JobRunner *runner, const JobSpec *spec, const Model *model,
                            const Dataset *rows, const JobMonitor *monitor, const Sink *csv,
                            JobOutcome *outcome, Fault *fault);
