/* One job while it runs: what its fits share, and what they add up to. */
#pragma once

#include "core/run/workspace.h"
#include "core/run/trace.h"
#include "core/model/model.h"

typedef struct {
    JobRunner *runner;
    const JobSpec *spec;
    const Dataset *train;
    const JobMonitor *monitor;
    Classes classes;
    Sample sample; /* the rows to learn from */
    Sample holdout;
    json_t *warnings;

    JobProgress done; /* counts only the fits that have ended */
    Trace trace;      /* of the latest fit */
    double began_s;
    double clock_s; /* from when the time limit counts */
    double load_s;
    bool out_of_time;
    uint64_t kernel_evaluations;
    AccelPrecision precision;
} Session;

/* Starts the clock. session_begin() also finds the classes and the sample. */
Session session_new(JobRunner *runner, const JobSpec *spec, const Dataset *train,
                    const JobMonitor *monitor);
MUST_CHECK bool session_begin(Session *session, JobRunner *runner, const JobSpec *spec,
                              const Dataset *train, const JobMonitor *monitor, Fault *fault);
void session_clear(Session *session);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Session, session_clear)

double session_elapsed_s(const Session *session);
/* Grants the whole time limit again. */
void session_restart_clock(Session *session);
/* Fills in the precision and the times. */
void session_account(const Session *session, JobOutcome *outcome);

/* Passes a solver's progress on to the job's monitor, and stops it at the time limit. */
FitMonitor session_monitor(Session *session);
/* The same, between fits. */
MUST_CHECK bool session_enter(Session *session, const char *stage, Fault *fault);
/* Turns a stop at the time limit, which the solver took for a cancel, into a fault of its own. */
void session_explain(const Session *session, Fault *fault);

/* runner_load(), timed. */
MUST_CHECK bool session_load(Session *session, const Sample *sample, Fault *fault);

/* job_run(), for a job that trains one SVM. */
MUST_CHECK bool job_run_plain(JobRunner *runner, const JobSpec *spec, const Dataset *train,
                              const Dataset *test, const JobMonitor *monitor, JobOutcome *outcome,
                              Fault *fault);

/* What is known of a job's model before it is trained. */
Model model_shape(const JobSpec *spec, const Dataset *train);
/* The same, with the preprocessing that the runner has fitted. */
Model runner_draft(const JobRunner *runner, const JobSpec *spec);
