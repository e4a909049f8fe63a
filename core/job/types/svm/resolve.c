/* Checks a job against its datasets. It runs at every submission, so it reads their statistics, and
 * rows only where they are few. */
#include <math.h>

#include "core/data/warning.h"
#include "core/job/types/analysis.h"
#include "core/job/types/svm/defaults.h"
#include "core/job/solvers/gilbert.h"
#include "core/job/grid.h"
#include "core/run/kernel_matrix.h"
#include "core/job/solvers/qr/settings.h"
#include "core/run/row_set.h"
#include "core/run/job_run.h"
#include "core/model/match.h"

#define SEARCH_FOLDS 5
#define SMALL_DATASET_BYTES (1 << 20)

typedef struct {
    JobSpec *spec;
    const Dataset *train;
    json_t *warnings;
    Classes classes;
    const Statistics *statistics;
    uint64_t *held_out; /* rows of each class */
    size_t training_rows;
    GridHints hints;
} Resolver;

static void resolver_clear(Resolver *resolver)
{
    classes_clear(&resolver->classes);
    g_free(resolver->held_out);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Resolver, resolver_clear)

static bool labels_are_signs(const Dataset *dataset)
{
    for (size_t c = 0; c < dataset->class_count; c++)
        if (fabs(dataset->classes[c].label) != 1)
            return false;
    return dataset->labels == LABELS_NUMBER && dataset->class_count;
}

/* Whether a model of this type can learn from these labels, or be scored on them. */
static bool check_labels(SvmType type, const Dataset *dataset, const char *parameter, Fault *fault)
{
    if (type == SVM_ONE_CLASS)
        return labels_are_signs(dataset) ||
               job_refuse(fault, "unsuitable_labels", parameter, NULL,
                          "one_class can be scored only on the labels 1 (inside) and -1 (outside)");
    if (dataset->labels == LABELS_NONE) {
        job_refuse(fault, "no_labels", parameter, NULL, "%s needs labels, and the %s has none",
                   SVM_TYPE_NAMES[type], parameter);
        return dataset->table &&
               fault_advise(fault,
                            "Name the column to predict: POST /v1/datasets?from=ID&label=COLUMN.");
    }
    if (svm_is_regression(type) && dataset->labels == LABELS_TEXT)
        return job_refuse(fault, "unsuitable_labels", parameter, NULL,
                          "%s needs numbers as labels, and the %s has text such as \"%s\"",
                          SVM_TYPE_NAMES[type], parameter, dataset->label_names[0]);
    return true;
}

bool job_check_features(const Dataset *train, Fault *fault)
{
    if (train->table && !table_check_features(train->table, fault))
        return job_blame(fault, "dataset");
    return matrix_entries(&train->x) || job_refuse(fault, "no_features", "dataset", NULL,
                                                   "the dataset has no feature values but zeros");
}

static bool check_training_set(const JobSpec *spec, const Dataset *train, Fault *fault)
{
    if (!job_check_features(train, fault))
        return false;
    if (spec->type == SVM_ONE_CLASS)
        return !(spec->folds || spec->search || spec->holdout > 0) ||
               check_labels(spec->type, train, "dataset", fault);
    if (!check_labels(spec->type, train, "dataset", fault))
        return false;
    if (!svm_is_classifier(spec->type) || train->class_count)
        return true;
    job_refuse(fault, "too_many_classes", "type", NULL,
               "the dataset has more distinct labels than the limit on classes");
    fault->kind = FAULT_LIMIT;
    return fault_advise(fault, "To predict a number, use \"type\": \"epsilon_svr\".");
}

static bool check_classes(const Resolver *resolver, Fault *fault)
{
    const Classes *classes = &resolver->classes;
    if (!svm_is_classifier(resolver->spec->type))
        return true;
    if (classes->count < 2) {
        job_refuse(fault, "one_label", "type", NULL,
                   "%s needs two classes, and the dataset has %s; one_class needs only one",
                   SVM_TYPE_NAMES[resolver->spec->type],
                   resolver->train->class_count < 2 ? "one label" : "fewer whose weight is not 0");
        return fault_advise(fault, "To find rows that are unlike these, use \"type\": "
                                   "\"one_class\".");
    }
    if (resolver->spec->metric == METRIC_ROC_AUC && classes->count > 2)
        return job_refuse(fault, "invalid_parameter", "metric", NULL,
                          "roc_auc is for two classes, and the dataset has %zu", classes->count);
    if (classes->count > 20 && classes->count > classes->total_rows / 4)
        warning_add(resolver->warnings, "many_classes",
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
        warning_add(resolver->warnings, "rare_class",
                    "the class \"%s\" has fewer rows (%zu) than there are folds (%zu), so its "
                    "scores and probabilities are rough",
                    label_text(&classes->labels, rarest, &buffer), (size_t)classes->rows[rarest],
                    folds);
}

static bool check_holdout(Resolver *resolver, Fault *fault)
{
    const Classes *classes = &resolver->classes;
    double share = resolver->spec->holdout;
    resolver->held_out = holdout_sizes(classes, share);
    for (size_t c = 0; c < classes->count; c++)
        resolver->training_rows += classes->rows[c] - resolver->held_out[c];
    return share == 0 || resolver->training_rows < classes->total_rows ||
           job_refuse(fault, "too_few_rows", "holdout", NULL,
                      "a holdout of %g of %zu rows is empty", share, classes->total_rows);
}

static bool check_fits(const Resolver *resolver, Fault *fault)
{
    const JobSpec *spec = resolver->spec;
    if (job_spec_fits(spec, resolver->training_rows) <= JOB_MAX_FITS)
        return true;
    job_refuse(fault, "too_many_fits", spec->search ? "search" : "folds", NULL,
               "the job needs more fits than the limit of %d", JOB_MAX_FITS);
    fault->kind = FAULT_LIMIT;
    return false;
}

static bool check_folds(const Resolver *resolver, Fault *fault)
{
    JobSpec *spec = resolver->spec;
    size_t rows = resolver->training_rows;
    if (spec->search && !spec->folds)
        spec->folds = CLAMP(rows, 2, SEARCH_FOLDS);
    size_t folds = spec->folds;
    if (!check_fits(resolver, fault))
        return false;
    if (folds > rows)
        return job_refuse(fault, "too_few_rows", "folds", NULL,
                          "%zu folds need as many rows, and there are %zu", folds, rows);
    if (spec->probability && rows < 2)
        return job_refuse(fault, "too_few_rows", "probability", NULL,
                          "probabilities need two rows at least");
    if (svm_is_classifier(spec->type))
        warn_of_rare_classes(
            resolver, MAX(folds < rows ? folds : 0, spec->probability ? JOB_CALIBRATION_FOLDS : 0));
    return true;
}

/* The lightest and the heaviest class of one fit, which are the pair that limits its nu. */
typedef struct {
    double lightest;
    double heaviest;
} Extremes;

static void extremes_add(Extremes *extremes, double weight)
{
    if (weight > 0 && (extremes->lightest == 0 || weight < extremes->lightest))
        extremes->lightest = weight;
    extremes->heaviest = fmax(extremes->heaviest, weight);
}

/* Over the job's own model and those of its folds. Each row counts at its class's mean weight. */
static double find_largest_nu(const Resolver *resolver)
{
    const Classes *classes = &resolver->classes;
    size_t folds = resolver->spec->folds;
    double limit = 1;
    for (size_t fit = 0; fit <= folds; fit++) {
        Extremes extremes = {0};
        for (size_t turn = 0, dealt = 0; turn < classes->count; turn++) {
            size_t c = classes->dealing_order[turn],
                   rows = classes->rows[c] - resolver->held_out[c];
            size_t held = fit == folds ? 0
                                       : dealt_to_fold(dealt + rows, folds, fit) -
                                             dealt_to_fold(dealt, folds, fit);
            double mean_weight = classes->weight[c] * classes->mass[c] / (double)classes->rows[c];
            extremes_add(&extremes, (double)(rows - held) * mean_weight);
            dealt += rows;
        }
        limit = fmin(limit, largest_nu(extremes.lightest, extremes.heaviest));
    }
    return limit;
}

static bool check_nu(Resolver *resolver, Fault *fault)
{
    const double rounding = 1 + 1e-12;
    const JobSpec *spec = resolver->spec;
    bool limited = spec->type == SVM_NU_SVC && !json_is_string(spec->class_weight);
    double limit = limited ? find_largest_nu(resolver) : 1;
    resolver->hints.largest_nu = limit;
    double nu = grid_largest(spec, "nu", spec->nu);
    if (nu <= limit * rounding)
        return true;
    double unit = pow(10, floor(log10(limit)) - 3);
    bool searched = json_object_get(spec->search, "nu");
    job_refuse(fault, "infeasible_nu", searched ? "search" : "nu", searched ? "nu" : NULL,
               "nu %g is infeasible for classes of such unequal size: the largest that works%s is "
               "%.4g",
               nu, spec->folds ? " in every fold" : "", floor(limit * rounding / unit) * unit);
    return fault_advise(fault, "Lower nu, or use \"class_weight\": \"balanced\".");
}

static bool settle_search(Resolver *resolver, Fault *fault)
{
    if (!resolver->spec->search)
        return true;
    resolver->hints.target_unit = target_unit(resolver->spec, resolver->statistics);
    grid_settle(resolver->spec, &resolver->hints);
    return check_fits(resolver, fault);
}

static bool check_test_set(const JobSpec *spec, const Dataset *train, const Dataset *test,
                           json_t *warnings, Fault *fault)
{
    Model shape = model_shape(spec, train);
    shape.source_row = &(const uint32_t){0}; /* not imported */
    g_autoptr(Dataset) matched = NULL;
    if (model_match_rows(&shape, &test, &matched, fault) &&
        model_check_rows(&shape, test, warnings, fault))
        return check_labels(spec->type, test, "test_dataset", fault);
    fault_prefix(fault, "test_dataset");
    return job_blame(fault, "test_dataset");
}

static bool is_small(const Dataset *dataset)
{
    return dataset_bytes(dataset) <= SMALL_DATASET_BYTES;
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

bool job_spec_check_rows(const JobSpec *spec, const Dataset *train, const Dataset *test,
                         json_t *warnings, Fault *fault)
{
    return check_rows(spec, train, test, false, warnings, fault);
}

static void warn_of_leaks(const Resolver *resolver)
{
    const Leaks *leaks = &resolver->statistics->leaks;
    for (size_t l = 0; resolver->spec->type != SVM_ONE_CLASS && l < leaks->count; l++)
        warn_of_leak(resolver->warnings,
                     resolver->train->table->features[leaks->column[l] - 1].name);
}

void repeat_dataset_warnings(const JobSpec *spec, const Dataset *train, json_t *warnings)
{
    bool scales_matter = spec->scale == SCALE_NONE && spec->kernel.type != ACCEL_PRECOMPUTED;
    json_auto_t *all = dataset_warnings(train);
    size_t i;
    json_t *warning;
    json_array_foreach (all, i, warning)
        if (scales_matter || !warning_is(warning, "unequal_scales"))
            json_array_append(warnings, warning);
}

bool job_spec_resolve(JobSpec *spec, const Dataset *train, const Dataset *test, json_t *warnings,
                      Fault *fault)
{
    if (spec->job_type == JOB_PREDICT)
        return true; /* job_predict_check() needs the model */
    if (train->format == DATASET_EDGES && spec->job_type != JOB_GRAPH) {
        job_refuse(fault, "unsuitable_dataset", "type", NULL,
                   "the dataset is an edge list, whose numbers only name vertices");
        return fault_advise(fault, "Use \"type\": \"graph\". Its output is a table of features.");
    }
    if (job_is_analysis(spec))
        return analysis_resolve(spec, train, warnings, fault);
    g_auto(Resolver) resolver = {.spec = spec, .train = train, .warnings = warnings};
    resolver.statistics = dataset_statistics(train, fault);
    if (!resolver.statistics || !settle_type(spec, train, fault) ||
        !check_training_set(spec, train, fault) ||
        !classes_find(&resolver.classes, spec, train, fault))
        return false;
    settle_scale(spec, train);
    settle_positive(spec, &resolver.classes);
    settle_target_parameters(spec, resolver.statistics);
    repeat_dataset_warnings(spec, train, warnings);
    warn_of_leaks(&resolver);
    return check_classes(&resolver, fault) && check_holdout(&resolver, fault) &&
           check_folds(&resolver, fault) && check_nu(&resolver, fault) &&
           gilbert_resolve(spec, &resolver.classes, train, fault) &&
           qr_resolve(spec, train, resolver.classes.count, warnings, fault) &&
           check_rows(spec, train, test, true, warnings, fault) &&
           settle_gamma(spec, resolver.statistics, fault) && settle_search(&resolver, fault);
}
