#include "core/search/part.h"

#include "core/train/evaluate.h"

Part *part_new(size_t fold)
{
    Part *part = g_new(Part, 1);
    *part = (Part){fold, g_array_new(false, false, sizeof(TrialSetting))};
    return part;
}

void part_free(Part *part)
{
    g_array_unref(part->settings);
    g_free(part);
}

size_t search_parts(const JobSpec *spec)
{
    size_t gammas = 0;
    for (size_t v = 0; spec->search.wanted && v < job_variant_count(spec); v++)
        gammas += grid_length(&job_variant(spec, v)->search, AXIS_GAMMA);
    return gammas * spec->folds;
}

Part *grid_part(const JobSpec *spec, size_t index)
{
    const Grid *grid = &spec->search;
    size_t size = grid_size(grid) / grid_length(grid, AXIS_GAMMA);
    Part *part = part_new(index % spec->folds);
    for (size_t i = 0; i < size; i++) {
        TrialSetting setting = grid_setting(grid, index / spec->folds * size + i);
        g_array_append_val(part->settings, setting);
    }
    return part;
}

/* Kish's effective size of a sample with these weights. */
static double effective_size(const JobRun *run, const uint32_t *rows, size_t count)
{
    double heaviest = 0, sum = 0, squares = 0;
    for (size_t i = 0; i < count; i++)
        heaviest = fmax(heaviest, row_weight(run->train, rows[i]));
    for (size_t i = 0; i < count; i++) {
        double weight = row_weight(run->train, rows[i]) / heaviest;
        sum += weight;
        squares += weight * weight;
    }
    return sum * sum / squares;
}

/* Every metric of classes but accuracy gives a rare class as much say as a common one. */
static double effective_rows(const JobRun *run, const RowSet *held)
{
    if (run->spec->metric == METRIC_ACCURACY)
        return effective_size(run, held->rows, held->count);
    double classes = 0, variance = 0;
    for (size_t c = 0; c < held->classes; c++) {
        size_t count = row_set_class_size(held, c);
        if (!count)
            continue;
        classes++;
        variance += 1 / effective_size(run, held->rows + held->class_start[c], count);
    }
    return classes * classes / variance;
}

static FoldTrial ended_trial(const JobRun *run, const RowSet *held)
{
    FoldTrial trial = {.ended = true, .rows = effective_rows(run, held), .score = NAN};
    for (size_t c = 0; c < held->classes; c++)
        trial.weight += row_set_class_mass(held, run->train, c);
    return trial;
}

/* `last` is the fit at the next smaller c that succeeded, or zeros. This one takes its place.
 * Where there are batches none starts from it, so that no result depends on who was in one. */
static bool score_setting(JobRun *run, const Fold *fold, SvmBatch *batch, size_t index,
                          FittedSvm *last, double *score, Fault *fault)
{
    FittedSvm svm;
    const FittedSvm *warm = last->fits && svm_batch_limit(run) == 1 ? last : NULL;
    if (!svm_batch_train(batch, index, &svm, run, &fold->rest, warm, fault)) {
        fitted_svm_clear(&svm);
        return false;
    }
    fitted_svm_clear(last);
    *last = svm;
    return evaluate_trial(run, last, &fold->held, score, fault);
}

static JobSpec trial_job(const JobSpec *spec, const TrialSetting *setting)
{
    JobSpec job = grid_job_at(spec, setting);
    job.smo.leads_to_larger_c = true;
    if (job_searches_adaptively(spec))
        job.tolerance = job_variant(spec, setting->variant)->screening_tolerance;
    return job;
}

static bool fit_ahead(SvmBatch *batch, const Part *part, size_t index, const Search *search,
                      JobRun *run, const Fold *fold, Fault *fault)
{
    JobSpec jobs[MOST_SVMS_TOGETHER];
    size_t count = MIN(part->settings->len - index, svm_batch_limit(run));
    for (size_t j = 0; j < count; j++)
        jobs[j] = trial_job(search->spec, part_setting(part, index + j));
    run_restart_clock(run);
    return svm_batch_specs(batch, run, index, jobs, count, &fold->rest, fault);
}

/* `job` is the run's spec, and is set to each setting in turn. */
static bool try_settings(const Part *part, Search *search, JobRun *run, JobSpec *job, Fault *fault)
{
    g_auto(Fold) fold = {0};
    g_auto(FittedSvm) last = {0};
    g_auto(SvmBatch) batch = {0};
    if (!fold_open(&fold, run, part->fold, job->folds, fault))
        return false;
    const FoldTrial ended = ended_trial(run, &fold.held);

    for (size_t index = 0; index < part->settings->len; index++) {
        const TrialSetting *setting = part_setting(part, index);
        *job = trial_job(search->spec, setting);
        if (index && !settings_agree_but_for_c(setting, setting - 1))
            fitted_svm_clear(&last);
        if (!fit_ahead(&batch, part, index, search, run, &fold, fault))
            return false;
        FoldTrial trial = ended;
        run_restart_clock(run);
        if (!score_setting(run, &fold, &batch, index, &last, &trial.score, fault)) {
            run_explain(run, fault);
            if (fault->kind != FAULT_UNSOLVED && fault->kind != FAULT_INVALID)
                return false; /* a device's fault or a cancel, not this setting's fault */
            trial.error = search_keep_error(search, fault->code, fault->message);
        }
        trial.seconds = run_elapsed_s(run) - run->clock_s + batch.seconds_each;
        search_find_or_add(search, setting)->folds[part->fold] = trial;
    }
    return true;
}

bool part_run(const Part *part, Search *search, JobRun *run, Fault *fault)
{
    JobSpec job = trial_job(search->spec, part_setting(part, 0));
    run->spec = &job;
    run->done.stage = "searching";
    run->done.total = part->settings->len * job_function_count(&job, run->classes.count);
    bool done = run_reweigh_classes(run, fault) && try_settings(part, search, run, &job, fault);
    run->spec = search->spec;
    return done;
}
