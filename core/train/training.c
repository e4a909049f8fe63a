#include "core/train/training.h"

#include "core/base/warning.h"
#include "core/model/fingerprints.h"
#include "core/train/boundary.h"
#include "core/train/kept_sums.h"
#include "core/train/warm_start.h"

void training_clear(Training *training)
{
    fitted_svm_clear(&training->svm);
    calibration_clear(&training->calibration);
    g_bytes_unref(training->model);
    g_free(training->fingerprints);
    g_free(training->sums);
    evaluation_clear(&training->validation);
    evaluation_clear(&training->test);
    evaluation_clear(&training->on_training_rows);
    importance_clear(&training->importance);
}

static bool remember_rows(Training *training, const JobRun *run, Fault *fault)
{
    if (run->task->skips_fingerprints || run->spec->kernel.type == ACCEL_PRECOMPUTED)
        return true;
    Model *draft = &training->draft;
    draft->fingerprint_count = run->rows.count;
    draft->fingerprints = training->fingerprints =
        row_fingerprints(draft, run->train, run->rows.rows, run->rows.count,
                         run->workspace->accel->host_threads, fault);
    if (!draft->fingerprints || !sums_to_keep(&training->sums, &training->svm, run, fault))
        return false;
    draft->sums = training->sums;
    return true;
}

static bool make_model(Training *training, JobRun *run, Fault *fault)
{
    const FittedSvm *svm = &training->svm;
    if (!svm->functions.vectors.rows)
        warning_add(run->warnings, WARN_CONSTANT_MODEL,
                    "the model has no support vectors, and predicts one value for every row: %s is "
                    "too large for these labels",
                    run->spec->type == SVM_EPSILON_SVR ? "epsilon" : "the tolerance");
    Model *draft = &training->draft;
    *draft = workspace_draft(run->workspace, run->spec);
    draft->functions = svm->functions;
    draft->target = run->spec->target;
    draft->labels = run->classes.labels;
    draft->source_row = svm->source_row;
    draft->prob_a = training->calibration.a;
    draft->prob_b = training->calibration.b;
    draft->density_marks = training->calibration.density_marks;
    if (!remember_rows(training, run, fault))
        return false;
    training->model = model_encode(draft, svm->source, run->workspace->accel->host_threads, fault);
    return training->model;
}

static bool score_model(Training *training, JobRun *run, Fault *fault)
{
    const JobSpec *spec = run->spec;
    if (spec->holdout > 0)
        return evaluate_holdout(&training->test, run, &training->svm, fault);
    if (run->task->test)
        return evaluate_dataset(&training->test, run, training->model, run->task->test, fault);
    return run->task->skips_training_score || spec->folds || spec->type == SVM_ONE_CLASS ||
           spec->conventions == CONVENTIONS_LIBSVM ||
           evaluate_training_rows(&training->on_training_rows, run, &training->svm, fault);
}

static bool fit_whole(Training *training, JobRun *run, Fault *fault)
{
    g_auto(FittedSvm) warm = {0};
    if (!run_enter(run, "loading", fault) || !run_load(run, &run->rows, fault) ||
        (run->spec->warm_start && !warm_start_svm(&warm, run, fault)) ||
        !run_enter(run, "training", fault) ||
        !fitted_svm_train(&training->svm, run, &run->rows, warm.fits ? &warm : NULL, fault))
        return false;
    training->trace = run->trace;
    return true;
}

/* Each fold fits its own preprocessing, so that of the whole is put back at the end. */
static bool fit_folds(Training *training, JobRun *run, Fault *fault)
{
    size_t folds = run->spec->folds;
    size_t calibrations = job_calibration_folds(run->spec, split_most_folds(&run->split));
    if (!folds && !calibrations)
        return true;
    g_auto(HeldScores) scores = {0};
    if (calibrations && !held_scores_init(&scores, run, fault))
        return false;
    RowVisitor recorder = held_scores_recorder(&scores);
    RowVisitor shuffler = importance_of_folds(&training->importance);
    recorder.next = importance_is_of_folds(run->spec) ? &shuffler : NULL;
    if (folds && !evaluate_folds(&training->validation, run, &training->svm,
                                 calibrations == folds ? &recorder : recorder.next, fault))
        return false;
    if (calibrations && !calibrate(run, &training->svm, &scores, &training->calibration, fault))
        return false;
    return workspace_prepare(run->workspace, run->spec, run->train, &run->rows, fault);
}

/* The job's own model comes first. So the folds can begin at it, and it does not depend on them. */
bool train_svm(Training *training, JobRun *run, Fault *fault)
{
    const JobSpec *spec = run->spec;
    run->done.total = job_spec_fits(spec, split_most_folds(&run->split)) *
                      job_function_count(spec, run->classes.count);
    if (!fit_whole(training, run, fault) || !fit_folds(training, run, fault))
        return false;
    if (spec->threshold.rule &&
        !boundary_move(run, &training->svm, &training->calibration, &training->validation, fault))
        return false;
    if (spec->probability && spec->type == SVM_ONE_CLASS &&
        !calibrate_one_class(run, &training->svm, &training->calibration, fault))
        return false;
    return make_model(training, run, fault) && score_model(training, run, fault);
}
