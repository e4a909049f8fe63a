/* Checks a job against its datasets. It runs at every submission, so it reads their statistics, and
 * rows only where they are few. */
#include "core/base/warning.h"
#include "core/job/features.h"
#include "core/job/refusal.h"
#include "core/job/types/svm/svm.h"
#include "core/predict/match.h"
#include "core/run/anomalies.h"
#include "core/run/holdout.h"
#include "core/run/kernel_matrix.h"
#include "core/train/solver.h"

#define DEFAULT_FOLDS 5
#define SMALL_DATASET_BYTES (1 << 20)

typedef struct {
    JobSpec *spec;
    const Dataset *train;
    const Dataset *test;
    json_t *warnings;
    Classes classes;
    const Statistics *statistics;
    uint64_t *held_out; /* rows of each class */
    size_t training_rows;
    double largest_nu;
    Units units;
} Resolver;

static void resolver_clear(Resolver *resolver)
{
    classes_clear(&resolver->classes);
    g_free(resolver->held_out);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Resolver, resolver_clear)

/* Whether a model of this type can learn from these labels, or be scored on them. */
static bool check_labels(SvmType type, const Dataset *dataset, const char *parameter, Fault *fault)
{
    if (dataset->labels == LABELS_NONE) {
        job_refuse(fault, ERR_NO_LABELS, parameter, NULL, "%s needs labels, and the %s has none",
                   SVM_TYPE_NAMES[type], parameter);
        if (dataset->table)
            fault_advise(fault,
                         "Name the column to predict: POST /v1/datasets?from=ID&label=COLUMN.");
        return false;
    }
    if (svm_is_regression(type) && dataset->labels == LABELS_TEXT)
        return job_refuse(fault, ERR_UNSUITABLE_LABELS, parameter, NULL,
                          "%s needs numbers as labels, and the %s has text such as \"%s\"",
                          SVM_TYPE_NAMES[type], parameter, dataset->label_names[0]);
    return true;
}

static bool check_training_set(Resolver *resolver, Fault *fault)
{
    const JobSpec *spec = resolver->spec;
    const Dataset *train = resolver->train;
    if (!check_features(train, fault))
        return false;
    if (spec->type == SVM_ONE_CLASS)
        return settle_anomalies(resolver->spec, train, resolver->test, fault);
    if (!check_labels(spec->type, train, "dataset", fault))
        return false;
    if (!svm_is_classifier(spec->type) || train->class_count)
        return true;
    job_refuse(fault, ERR_TOO_MANY_CLASSES, "type", NULL,
               "the dataset has more distinct labels than the limit on classes");
    return fault_advise(fault, "To predict a number, use \"type\": \"epsilon_svr\".");
}

static bool check_classes(Resolver *resolver, Fault *fault)
{
    const Classes *classes = &resolver->classes;
    if (job_names_anomalies(resolver->spec) && !classes->rows[0])
        return job_refuse(fault, ERR_UNSUITABLE_LABELS, "positive", NULL,
                          "every row is an anomaly, and one_class learns from the others");
    if (!svm_is_classifier(resolver->spec->type))
        return true;
    if (classes->count < 2) {
        job_refuse(fault, ERR_ONE_LABEL, "type", NULL,
                   "%s needs two classes, and the dataset has %s; one_class needs only one",
                   SVM_TYPE_NAMES[resolver->spec->type],
                   resolver->train->class_count < 2 ? "one label" : "fewer whose weight is not 0");
        return fault_advise(fault, "To find rows that are unlike these, use \"type\": "
                                   "\"one_class\".");
    }
    if (resolver->spec->threshold.rule && classes->count > 2)
        return job_refuse(fault, ERR_UNUSED_PARAMETER, "threshold", NULL,
                          "\"threshold\" is for two classes, and the dataset has %zu",
                          classes->count);
    if (resolver->train->labels == LABELS_NUMBER && classes->count > 20 &&
        classes->count > classes->total_rows / 4)
        warning_add(resolver->warnings, WARN_MANY_CLASSES,
                    "%zu rows fall into %zu classes: if the label is a quantity, use the type "
                    "epsilon_svr",
                    classes->total_rows, classes->count);
    return true;
}

static void warn_of_rare_classes(const Resolver *resolver, size_t folds)
{
    const Classes *classes = &resolver->classes;
    size_t rarest = 0;
    for (size_t c = 1; c < classes->count; c++)
        if (classes->rows[c] < classes->rows[rarest])
            rarest = c;
    NumberText buffer;
    if (classes->rows[rarest] < folds)
        warning_add(resolver->warnings, WARN_RARE_CLASS,
                    "the class \"%s\" has fewer rows (%zu) than there are folds (%zu), so its "
                    "scores and probabilities are rough",
                    label_text(&classes->labels, rarest, &buffer), (size_t)classes->rows[rarest],
                    folds);
}

static bool check_holdout(Resolver *resolver, Fault *fault)
{
    const Classes *classes = &resolver->classes;
    double share = resolver->spec->holdout;
    resolver->held_out = holdout_sizes(classes, share, resolver->spec->seed);
    size_t held = 0, classes_present = 0;
    for (size_t c = 0; c < classes->count; c++) {
        held += resolver->held_out[c];
        classes_present += classes->rows[c] > 0;
    }
    resolver->training_rows = classes->total_rows - MAX(held, share > 0);
    return share == 0 ||
           (share * (double)classes->total_rows >= 0.5 && classes->total_rows > classes_present) ||
           job_refuse(fault, ERR_TOO_FEW_ROWS, "holdout", NULL,
                      "a holdout of %g of %zu rows is empty", share, classes->total_rows);
}

static bool check_fits(const Resolver *resolver, Fault *fault)
{
    const JobSpec *spec = resolver->spec;
    return job_spec_fits(spec, resolver->training_rows) <= JOB_MAX_FITS ||
           job_refuse(fault, ERR_TOO_MANY_FITS, spec->search.wanted ? "search" : "folds", NULL,
                      "the job needs more fits than the limit of %d", JOB_MAX_FITS);
}

static bool check_folds(Resolver *resolver, Fault *fault)
{
    JobSpec *spec = resolver->spec;
    size_t rows = resolver->training_rows;
    size_t most = MIN(rows, folds_allowed(spec, resolver->train, resolver->statistics));
    if (job_needs_folds(spec) && !spec->folds)
        spec->folds = CLAMP(most, 2, DEFAULT_FOLDS);
    size_t folds = spec->folds;
    if (!check_fits(resolver, fault))
        return false;
    if (folds > rows)
        return job_refuse(fault, ERR_TOO_FEW_ROWS, "folds", NULL,
                          "%zu folds need as many rows, and there are %zu", folds, rows);
    if (spec->probability && rows < 2)
        return job_refuse(fault, ERR_TOO_FEW_ROWS, "probability", NULL,
                          "probabilities need two rows at least");
    if (svm_is_classifier(spec->type))
        warn_of_rare_classes(
            resolver, MAX(folds < rows ? folds : 0, spec->probability ? JOB_CALIBRATION_FOLDS : 0));
    return true;
}

static bool check_splitting(Resolver *resolver, Fault *fault)
{
    JobSpec *spec = resolver->spec;
    return !job_holds_rows_out(spec) ||
           (settle_split(spec, resolver->train, fault) &&
            check_split(spec, resolver->train, resolver->statistics, fault));
}

static bool check_importance(Resolver *resolver, Fault *fault)
{
    const JobSpec *spec = resolver->spec;
    const Dataset *train = resolver->train;
    size_t rows = resolver->training_rows;
    if (!spec->importance)
        return true;
    if (spec->kernel.type == ACCEL_PRECOMPUTED)
        return job_refuse(fault, ERR_INVALID_PARAMETER, "importance", NULL,
                          "a precomputed kernel has no columns to shuffle");
    if (train->features > IMPORTANCE_MAX_COLUMNS)
        return job_refuse(fault, ERR_UNSUITABLE_DATASET, "importance", NULL,
                          "importance is measured for up to %d columns, and the dataset has %zu",
                          IMPORTANCE_MAX_COLUMNS, train->features);
    return !importance_is_of_folds(spec) || rows >= 2 * (size_t)spec->folds ||
           job_refuse(fault, ERR_TOO_FEW_ROWS, "importance", NULL,
                      "a fold needs two rows to shuffle, and there are %zu rows for %zu folds",
                      rows, (size_t)spec->folds);
}

/* The lightest and the heaviest class of one fit, which are the pair that limits its nu. */
typedef struct {
    double lightest;
    double heaviest;
} ClassMasses;

static void masses_add(ClassMasses *masses, double weight)
{
    if (weight > 0 && (masses->lightest == 0 || weight < masses->lightest))
        masses->lightest = weight;
    masses->heaviest = fmax(masses->heaviest, weight);
}

/* Over the job's own model and those of its folds. Each row counts at its class's mean weight. */
static double find_largest_nu(const Resolver *resolver)
{
    const Classes *classes = &resolver->classes;
    size_t folds = resolver->spec->folds;
    double limit = 1;
    for (size_t fit = 0; fit <= folds; fit++) {
        ClassMasses masses = {0};
        for (size_t turn = 0, assigned = 0; turn < classes->count; turn++) {
            size_t c = classes->fold_order[turn], rows = classes->rows[c] - resolver->held_out[c];
            size_t held = fit == folds ? 0
                                       : assigned_to_fold(assigned + rows, folds, fit) -
                                             assigned_to_fold(assigned, folds, fit);
            double mean_weight = classes->weight[c] * classes->mass[c] / (double)classes->rows[c];
            masses_add(&masses, (double)(rows - held) * mean_weight);
            assigned += rows;
        }
        limit = fmin(limit, largest_nu(masses.lightest, masses.heaviest));
    }
    return limit;
}

static bool check_nu(Resolver *resolver, Fault *fault)
{
    const double rounding = 1 + 1e-12;
    const JobSpec *spec = resolver->spec;
    bool limited = spec->type == SVM_NU_SVC && !spec->class_weight.balanced;
    double limit = limited ? find_largest_nu(resolver) : 1;
    resolver->largest_nu = limit;
    const GridAxis *axis = &spec->search.axis[AXIS_NU];
    double nu = axis->searched ? 0 : spec->nu;
    for (size_t i = 0; i < axis->count; i++)
        nu = fmax(nu, axis->values[i]);
    if (nu <= limit * rounding)
        return true;
    double unit = pow(10, floor(log10(limit)) - 3);
    job_refuse(fault, ERR_INFEASIBLE_NU, axis->searched ? "search" : "nu",
               axis->searched ? "nu" : NULL,
               "nu %g is infeasible for classes of such unequal size: the largest that works%s is "
               "%.4g",
               nu, spec->folds ? " in every fold" : "", floor(limit * rounding / unit) * unit);
    return fault_advise(fault, "Lower nu, or use \"class_weight\": \"balanced\".");
}

static bool check_test_set(const JobSpec *spec, const Dataset *train, const Dataset *test,
                           json_t *warnings, Fault *fault)
{
    Model shape = model_shape(spec, train);
    shape.source_row = &(const uint32_t){0}; /* not imported */
    g_autoptr(Dataset) matched = NULL;
    if (model_match_rows(&shape, &test, &matched, fault) &&
        model_check_rows(&shape, test, warnings, fault))
        return spec->type == SVM_ONE_CLASS || check_labels(spec->type, test, "test_dataset", fault);
    fault_prefix(fault, "test_dataset");
    return job_blame(fault, "test_dataset");
}

static bool is_small(const Dataset *dataset)
{
    return !dataset->is_appended && dataset_bytes(dataset) <= SMALL_DATASET_BYTES;
}

/* Makes the checks that read rows, for the small datasets or for the others. */
static bool check_rows(const JobSpec *spec, const Dataset *train, const Dataset *test, bool small,
                       json_t *warnings, Fault *fault)
{
    if (spec->kernel.type == ACCEL_PRECOMPUTED && is_small(train) == small &&
        !((!small || dataset_verify(train, fault)) && kernel_matrix_check(train, warnings, fault)))
        return false;
    return !test || is_small(test) != small ||
           ((!small || dataset_verify(test, fault)) &&
            check_test_set(spec, train, test, warnings, fault));
}

bool svm_check_large_datasets(const JobTask *task, json_t *warnings, Fault *fault)
{
    return check_rows(task->spec, task->train, task->test, false, warnings, fault);
}

static bool check_small_datasets(Resolver *resolver, Fault *fault)
{
    return check_rows(resolver->spec, resolver->train, resolver->test, true, resolver->warnings,
                      fault);
}

/* The statistics tell how many groups and times there are, and only the rows where they lie. */
static bool rehearse_split(Resolver *resolver, Fault *fault)
{
    const JobTask task = {resolver->spec, .train = resolver->train};
    if (!is_small(task.train) || !job_holds_rows_out(task.spec) ||
        !(splits_by_group(task.spec, task.train) || splits_by_time(task.spec, task.train)))
        return true;
    g_auto(JobRun) run = run_begin(NULL, &task);
    return dataset_verify(task.train, fault) && run_select_rows(&run, fault);
}

static bool find_classes_and_defaults(Resolver *resolver, Fault *fault)
{
    JobSpec *spec = resolver->spec;
    settle_solver(spec, resolver->train, resolver->statistics);
    if (!classes_find(&resolver->classes, spec, resolver->train, fault) ||
        !find_units(&resolver->units, spec, resolver->statistics, fault))
        return false;
    settle_scale(spec, resolver->train, resolver->warnings);
    settle_positive(spec, &resolver->classes);
    settle_target_parameters(spec, resolver->units);
    warn_of_placeholders(resolver->train, resolver->statistics, resolver->warnings);
    const Leaks *leaks = &resolver->statistics->leaks;
    for (size_t l = 0; spec->type != SVM_ONE_CLASS && l < leaks->count; l++)
        warn_of_leak(resolver->warnings,
                     resolver->train->table->features[leaks->column[l] - 1].name);
    return true;
}

static bool ask_solver(Resolver *resolver, Fault *fault)
{
    const SolverFunctions *solver = job_solver(resolver->spec);
    return !solver->resolve || solver->resolve(resolver->spec, resolver->train, &resolver->classes,
                                               resolver->warnings, fault);
}

static bool settle_gamma_and_grid(Resolver *resolver, Fault *fault)
{
    JobSpec *spec = resolver->spec;
    if (!settle_gamma(spec, resolver->statistics, fault))
        return false;
    grid_settle(spec, resolver->largest_nu, resolver->units);
    settle_screening(spec, resolver->training_rows);
    return check_fits(resolver, fault);
}

/* In this order, since each uses what those before it have settled. */
static bool (*const STEPS[])(Resolver *resolver, Fault *fault) = {
    check_training_set, find_classes_and_defaults, check_classes,    check_holdout,
    check_folds,        check_splitting,           check_importance, check_nu,
    ask_solver,         check_small_datasets,      rehearse_split,   settle_gamma_and_grid,
};

bool svm_resolve(JobSpec *spec, const Dataset *train, const Dataset *test, json_t *warnings,
                 Fault *fault)
{
    g_auto(Resolver) resolver = {spec, train, test, warnings,
                                 .statistics = dataset_statistics(train, fault)};
    bool sound = resolver.statistics && settle_warm_start(spec, train, fault) &&
                 settle_type(spec, train, fault) && take_live_settings(spec, train, fault);
    for (size_t step = 0; sound && step < G_N_ELEMENTS(STEPS); step++)
        sound = STEPS[step](&resolver, fault);
    return sound;
}
