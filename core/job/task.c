#include "core/job/task.h"

json_t *job_progress_json(const JobProgress *progress)
{
    return json_pack("{ss so sI sI sI}",                                                     //
                     "stage", progress->stage,                                               //
                     "gap", progress->iterations ? number_json(progress->gap) : json_null(), //
                     "iterations", (json_int_t)progress->iterations,                         //
                     "finished", (json_int_t)progress->finished,                             //
                     "total", (json_int_t)progress->total);
}

void job_outcome_clear(JobOutcome *outcome)
{
    g_clear_pointer(&outcome->model, g_bytes_unref);
    json_decref(outcome->description);
    json_decref(outcome->result);
    json_decref(outcome->warnings);
    *outcome = (JobOutcome){0};
}
