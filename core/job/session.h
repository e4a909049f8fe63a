/* One job while it runs: what its fits share, and what they add up to. */
#pragma once

#include "core/job/runner.h"
#include "core/model/model.h"

typedef struct {
    JobRunner *runner;
    const JobSpec *spec;
    const Dataset *train;
    const JobMonitor *monitor;
    Classes classes;
    Sample sample;
    json_t *warnings;

    JobProgress done; /* counts only the fits that have ended */
    double began_s;
    double load_s;
    bool out_of_time;
    uint64_t kernel_evaluations;
    AccelPrecision precision;
} Session;

MUST_CHECK bool session_begin(Session *session, JobRunner *runner, const JobSpec *spec,
                              const Dataset *train, const JobMonitor *monitor, Fault *fault);
void session_clear(Session *session);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Session, session_clear)

double session_elapsed_s(const Session *session);

/* Passes a solver's progress on to the job's monitor, and stops it at the time limit. */
FitMonitor session_monitor(Session *session);
/* The same, between fits. */
MUST_CHECK bool session_enter(Session *session, const char *stage, Fault *fault);
/* Turns a stop at the time limit, which the solver took for a cancel, into a fault of its own. */
void session_explain(const Session *session, Fault *fault);

/* runner_load(), timed. */
MUST_CHECK bool session_load(Session *session, const Sample *sample, Fault *fault);

/* What is known of a job's model before it is trained. */
Model model_shape(const JobSpec *spec, const Dataset *train);
