/* Runs one part of a search: one fold at one gamma, which is one Gram. */
#include "core/search/search.h"

#include "core/train/evaluate.h"
#include "core/train/folds.h"

Search search_new(const JobSpec *spec)
{
    size_t count = grid_size(&spec->search) * spec->folds;
    Search search = {spec, g_new(FoldTrial, count), g_string_chunk_new(1024)};
    for (size_t t = 0; t < count; t++)
        search.trials[t] = (FoldTrial){.score = NAN};
    return search;
}

void search_clear(Search *search)
{
    g_free(search->trials);
    g_string_chunk_free(search->text);
}

size_t search_parts(const JobSpec *spec)
{
    return spec->search.wanted ? grid_length(&spec->search, AXIS_GAMMA) * spec->folds : 0;
}

size_t search_part_size(const JobSpec *spec)
{
    return grid_size(&spec->search) / grid_length(&spec->search, AXIS_GAMMA);
}

static size_t point_of(const JobSpec *spec, size_t part, size_t index)
{
    return part / spec->folds * search_part_size(spec) + index;
}

FoldTrial *search_part_trial(const Search *search, size_t part, size_t index)
{
    size_t folds = search->spec->folds;
    return &search->trials[point_of(search->spec, part, index) * folds + part % folds];
}

TrialError search_keep_error(const Search *search, const char *code, const char *detail)
{
    return (TrialError){g_string_chunk_insert_const(search->text, code),
                        g_string_chunk_insert_const(search->text, detail)};
}

/* `last` is the fit at the next smaller c that succeeded, or zeros. This one takes its place. */
static bool score_point(JobRun *run, const Fold *fold, FittedSvm *last, double *score, Fault *fault)
{
    FittedSvm svm;
    if (!fitted_svm_train(&svm, run, &fold->rest, last->fits ? last : NULL, fault)) {
        fitted_svm_clear(&svm);
        return false;
    }
    fitted_svm_clear(last);
    *last = svm;
    return evaluate_trial(run, last, &fold->held, score, fault);
}

/* `job` is the run's spec, and is set to each point in turn. */
static bool try_points(Search *search, JobRun *run, size_t part, JobSpec *job, Fault *fault)
{
    const JobSpec *spec = search->spec;
    g_auto(Fold) fold = {0};
    g_auto(FittedSvm) last = {0};
    if (!fold_open(&fold, run, part % spec->folds, spec->folds, fault))
        return false;
    double weight = 0;
    for (size_t c = 0; c < fold.held.classes; c++)
        weight += row_set_class_mass(&fold.held, run->train, c);

    for (size_t index = 0; index < search_part_size(spec); index++) {
        *job = grid_job_at(spec, point_of(spec, part, index));
        if (index % grid_length(&spec->search, AXIS_C) == 0)
            fitted_svm_clear(&last);
        FoldTrial *trial = search_part_trial(search, part, index);
        run_restart_clock(run);
        if (!score_point(run, &fold, &last, &trial->score, fault)) {
            run_explain(run, fault);
            if (fault->kind != FAULT_UNSOLVED && fault->kind != FAULT_INVALID)
                return false; /* a device's fault or a cancel, not this setting's fault */
            trial->error = search_keep_error(search, fault->code, fault->message);
        }
        trial->ended = true;
        trial->weight = weight;
        trial->seconds = run_elapsed_s(run) - run->clock_s;
    }
    return true;
}

bool search_run_part(Search *search, JobRun *run, size_t part, Fault *fault)
{
    if (part >= search_parts(search->spec))
        return fault_set(fault, ERR_NO_SUCH_PART, "the job has no part %zu", part);
    JobSpec job = grid_job_at(search->spec, point_of(search->spec, part, 0));
    run->spec = &job;
    run->done.stage = "searching";
    run->done.total = search_part_size(search->spec) * class_pairs(run->classes.count);
    bool done = try_points(search, run, part, &job, fault);
    run->spec = search->spec;
    return done;
}
