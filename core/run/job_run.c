#include "core/run/job_run.h"

static double now_s(void)
{
    return (double)g_get_monotonic_time() / G_USEC_PER_SEC;
}

Session session_new(JobRunner *runner, const JobSpec *spec, const Dataset *train,
                    const JobMonitor *monitor)
{
    return (Session){.runner = runner,
                     .spec = spec,
                     .train = train,
                     .monitor = monitor,
                     .warnings = json_array(),
                     .began_s = now_s()};
}

bool session_begin(Session *session, JobRunner *runner, const JobSpec *spec, const Dataset *train,
                   const JobMonitor *monitor, Fault *fault)
{
    *session = session_new(runner, spec, train, monitor);
    if (!classes_find(&session->classes, spec, train, fault) ||
        !sample_all(&session->sample, &session->classes, spec, train, fault) ||
        !sample_hold_out(&session->sample, &session->holdout, &session->classes, spec, fault))
        return false;
    session->done.total =
        job_spec_fits(spec, session->sample.count) * class_pairs(session->classes.count);
    return true;
}

void session_clear(Session *session)
{
    classes_clear(&session->classes);
    sample_clear(&session->sample);
    sample_clear(&session->holdout);
    json_decref(session->warnings);
}

double session_elapsed_s(const Session *session)
{
    return now_s() - session->began_s;
}

void session_restart_clock(Session *session)
{
    session->clock_s = session_elapsed_s(session);
    session->out_of_time = false;
}

void session_account(const Session *session, JobOutcome *outcome)
{
    outcome->precision = session->precision;
    outcome->load_s = session->load_s;
    outcome->train_s = session_elapsed_s(session) - session->load_s;
}

static bool proceed(void *context, const FitProgress *fit)
{
    Session *session = context;
    double limit = session->spec->time_limit_s;
    if (limit > 0 && session_elapsed_s(session) - session->clock_s > limit) {
        session->out_of_time = true;
        return false;
    }
    JobProgress progress = session->done;
    if (fit->iterations)
        progress.gap = fit->gap;
    progress.iterations += fit->iterations;
    progress.finished += fit->finished;
    if (fit->iterations)
        trace_offer(&session->trace, progress.iterations, progress.gap);
    const JobMonitor *monitor = session->monitor;
    return !monitor || !monitor->proceed || monitor->proceed(monitor->context, &progress);
}

FitMonitor session_monitor(Session *session)
{
    return (FitMonitor){proceed, session};
}

bool session_enter(Session *session, const char *stage, Fault *fault)
{
    session->done.stage = stage;
    return proceed(session, &(FitProgress){0}) ||
           fault_set(fault, FAULT_CANCELLED, "cancelled", "the job was cancelled");
}

void session_explain(const Session *session, Fault *fault)
{
    if (!session->out_of_time || fault->kind != FAULT_CANCELLED)
        return;
    fault_set(fault, FAULT_UNSOLVED, "time_limit", "the time limit of %g s was reached while %s",
              session->spec->time_limit_s, session->done.stage);
    fault_advise(fault, "Raise time_limit_s. Scaled features, a smaller c and a larger tolerance "
                        "all shorten training.");
}

bool session_load(Session *session, const Sample *sample, Fault *fault)
{
    double began_s = now_s();
    bool loaded = runner_load(session->runner, session->spec, session->train, sample, fault);
    session->load_s += now_s() - began_s;
    return loaded;
}

Model model_shape(const JobSpec *spec, const Dataset *train)
{
    /* Whatever the training set's form, a precomputed kernel's features are its kernel values. */
    unsigned base = spec->kernel.type == ACCEL_PRECOMPUTED ? 1 : train->base;
    return (Model){.type = spec->type,
                   .functions.kernel = spec->kernel,
                   .table = train->table,
                   .base = base,
                   .features = train->x.columns - base,
                   .dense = train->dense || train->table};
}

Model runner_draft(const JobRunner *runner, const JobSpec *spec)
{
    Model draft = model_shape(spec, runner->dataset);
    if (spec->kernel.type != ACCEL_PRECOMPUTED) {
        draft.range_count = runner->statistics->range_count;
        draft.ranges = statistics_ranges(runner->statistics, runner->dataset);
    }
    draft.encoder = runner->encoder;
    draft.scaler = runner->scaler;
    return draft;
}
