/* One job while it runs: what its fits share, and what they add up to. */
#pragma once

#include "core/job/job_type.h"
#include "core/run/split.h"
#include "core/run/trace.h"
#include "core/run/workspace.h"

struct JobRun {
    Workspace *workspace;
    const JobTask *task;
    const JobSpec *spec; /* the task's, or that of one point of its search */
    const Dataset *train;
    Classes classes;
    RowSet rows; /* to learn from */
    RowSet holdout;
    RowSet with_anomalies; /* `rows` and the anomalies outside the holdout, if a job names any */
    Split split;
    json_t *warnings;

    JobProgress done; /* counts only the fits that have ended */
    Trace trace;      /* of the latest fit */
    double began_s;
    double clock_s; /* when the time limit began to count */
    double load_s;
    bool out_of_time;
    uint64_t kernel_evaluations;
    AccelPrecision precision;
};

/* Runs a task of any type. After a failure the outcome is all zeros. */
MUST_CHECK bool task_run(Workspace *workspace, const JobTask *task, JobOutcome *outcome,
                         Fault *fault);

/* The rest is for the types of job. */

JobRun run_begin(Workspace *workspace, const JobTask *task);
void run_clear(JobRun *run);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(JobRun, run_clear)

/* Fills in `classes`, the sets of rows, and `split`. */
MUST_CHECK bool run_select_rows(JobRun *run, Fault *fault);
/* Takes the class weights from `spec`, once that is another variant of the job. */
MUST_CHECK bool run_reweigh_classes(JobRun *run, Fault *fault);
/* workspace_load(), timed. */
MUST_CHECK bool run_load(JobRun *run, const RowSet *set, Fault *fault);

/* What a regression is fitted to, for a row of the training set. */
static inline double run_target(const JobRun *run, size_t row)
{
    return target_encode(run->spec->target, run->train->y[row]);
}

double run_elapsed_s(const JobRun *run);
/* Grants the whole time limit again. */
void run_restart_clock(JobRun *run);

/* Passes a solver's progress on to the job's monitor, and stops it at the time limit. */
FitMonitor run_monitor(JobRun *run);
/* Reports a new stage between fits. Fails if the job is cancelled or out of time. */
MUST_CHECK bool run_enter(JobRun *run, const char *stage, Fault *fault);
/* Turns a stop at the time limit, which the solver took for a cancel, into a fault of its own. */
void run_explain(const JobRun *run, Fault *fault);
