#include "core/run/job_run.h"

#include "core/run/anomalies.h"

static double now_s(void)
{
    return (double)g_get_monotonic_time() / G_USEC_PER_SEC;
}

bool run_select_rows(JobRun *run, Fault *fault)
{
    bool has_anomalies = job_names_anomalies(run->spec);
    RowSet *all = has_anomalies ? &run->with_anomalies : &run->rows;
    return classes_find(&run->classes, run->spec, run->train, fault) &&
           row_set_all(all, &run->classes, run->spec, run->train, fault) &&
           split_init(&run->split, all, &run->holdout, run->spec, run->train, fault) &&
           (!has_anomalies || row_set_first_class(all, &run->rows, fault));
}

bool run_reweigh_classes(JobRun *run, Fault *fault)
{
    g_auto(Classes) same = {0};
    if (!classes_find(&same, run->spec, run->train, fault))
        return false;
    for (size_t c = 0; c < same.count; c++)
        run->classes.weight[c] = same.weight[c];
    return true;
}

double run_elapsed_s(const JobRun *run)
{
    return now_s() - run->began_s;
}

void run_restart_clock(JobRun *run)
{
    run->clock_s = run_elapsed_s(run);
    run->out_of_time = false;
}

static bool proceed(void *context, const FitProgress *fit)
{
    JobRun *run = context;
    double limit = run->spec->time_limit_s;
    if (limit > 0 && run_elapsed_s(run) - run->clock_s > limit) {
        run->out_of_time = true;
        return false;
    }
    JobProgress progress = run->done;
    if (fit->iterations)
        progress.gap = fit->gap;
    progress.iterations += fit->iterations;
    progress.finished += fit->finished;
    if (fit->iterations)
        trace_offer(&run->trace, progress.iterations, progress.gap);
    const JobMonitor *monitor = &run->task->monitor;
    return !monitor->proceed || monitor->proceed(monitor->context, &progress);
}

FitMonitor run_monitor(JobRun *run)
{
    return (FitMonitor){proceed, run};
}

bool run_enter(JobRun *run, const char *stage, Fault *fault)
{
    run->done.stage = stage;
    return proceed(run, &(FitProgress){0}) ||
           fault_set(fault, ERR_CANCELLED, "the job was cancelled");
}

void run_explain(const JobRun *run, Fault *fault)
{
    if (!run->out_of_time || fault->kind != FAULT_CANCELLED)
        return;
    fault_set(fault, ERR_TIME_LIMIT, "the time limit of %g s was reached while %s",
              run->spec->time_limit_s, run->done.stage);
    fault_advise(
        fault, "Raise time_limit_s.%s",
        job_functions(run->spec)->stage
            ? ""
            : " Scaled features, a smaller c and a larger tolerance all shorten training.");
}

bool run_load(JobRun *run, const RowSet *set, Fault *fault)
{
    double began_s = now_s();
    bool loaded = workspace_load(run->workspace, run->spec, run->train, set, fault);
    run->load_s += now_s() - began_s;
    return loaded;
}

JobRun run_begin(Workspace *workspace, const JobTask *task)
{
    return (JobRun){workspace,         task, task->spec, task->train, .warnings = json_array(),
                    .began_s = now_s()};
}

void run_clear(JobRun *run)
{
    classes_clear(&run->classes);
    row_set_clear(&run->rows);
    row_set_clear(&run->holdout);
    row_set_clear(&run->with_anomalies);
    split_clear(&run->split);
    json_decref(run->warnings);
}

static bool run_without_svm(JobRun *run, const JobFunctions *job, JobOutcome *outcome, Fault *fault)
{
    workspace_forget(run->workspace); /* the device may need the room */
    run->precision = ACCEL_FLOAT64;
    bool done = run_enter(run, job->stage, fault) && job->run(run, outcome, fault);
    workspace_forget(run->workspace);
    return done;
}

bool task_run(Workspace *workspace, const JobTask *task, JobOutcome *outcome, Fault *fault)
{
    const JobFunctions *job = job_functions(task->spec);
    g_auto(JobRun) run = run_begin(workspace, task);
    *outcome = (JobOutcome){0};
    if (!(job->stage ? run_without_svm(&run, job, outcome, fault)
                     : job->run(&run, outcome, fault))) {
        run_explain(&run, fault);
        job_outcome_clear(outcome);
        return false;
    }
    outcome->warnings = json_incref(run.warnings);
    outcome->precision = run.precision;
    outcome->load_s = run.load_s;
    outcome->train_s = run_elapsed_s(&run) - run.load_s;
    return true;
}
