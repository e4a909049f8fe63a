/* Checks a job against its datasets. It runs at every submission, so a plain job reads no rows. */
#include <math.h>

#include "core/data/warning.h"
#include "core/job/analysis.h"
#include "core/job/gilbert.h"
#include "core/job/grid.h"
#include "core/job/kernel_matrix.h"
#include "core/job/qr_spec.h"
#include "core/job/sample.h"
#include "core/job/session.h"
#include "core/model/match.h"
#include "core/model/metrics.h"

#define SEARCH_FOLDS 5

typedef struct {
    JobSpec *spec;
    const Dataset *train;
    json_t *warnings;
    Classes classes;
    Sample sample; /* only once it is needed */
    Sample holdout;
    GridHints hints;
} Resolver;

static void resolver_clear(Resolver *resolver)
{
    classes_clear(&resolver->classes);
    sample_clear(&resolver->sample);
    sample_clear(&resolver->holdout);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Resolver, resolver_clear)

static bool need_sample(Resolver *resolver, Fault *fault)
{
    return resolver->sample.rows ||
           (sample_all(&resolver->sample, &resolver->classes, resolver->spec, resolver->train,
                       fault) &&
            sample_hold_out(&resolver->sample, &resolver->holdout, resolver->spec, fault));
}

static size_t training_rows(const Resolver *resolver)
{
    return resolver->classes.total_rows - resolver->holdout.count;
}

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

static bool check_training_set(const JobSpec *spec, const Dataset *train, Fault *fault)
{
    if (!matrix_entries(&train->x))
        return job_refuse(fault, "no_features", "dataset", NULL,
                          "the dataset has no feature values but zeros");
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
    if (resolver->spec->holdout == 0)
        return true;
    return need_sample(resolver, fault) &&
           (resolver->holdout.count ||
            job_refuse(fault, "too_few_rows", "holdout", NULL,
                       "a holdout of %g of %zu rows is empty", resolver->spec->holdout,
                       resolver->classes.total_rows));
}

static bool check_fits(const Resolver *resolver, Fault *fault)
{
    const JobSpec *spec = resolver->spec;
    if (job_spec_fits(spec, training_rows(resolver)) <= JOB_MAX_FITS)
        return true;
    job_refuse(fault, "too_many_fits", spec->search ? "search" : "folds", NULL,
               "the job needs more fits than the limit of %d", JOB_MAX_FITS);
    fault->kind = FAULT_LIMIT;
    return false;
}

static bool check_folds(const Resolver *resolver, Fault *fault)
{
    JobSpec *spec = resolver->spec;
    size_t rows = training_rows(resolver);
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

/* Over the job's own model and those of its folds. */
static bool find_largest_nu(Resolver *resolver, double *limit, Fault *fault)
{
    const Sample *sample = &resolver->sample;
    size_t folds = resolver->spec->folds;
    if (!need_sample(resolver, fault))
        return false;
    g_autofree uint32_t *fold =
        folds ? sample_deal(sample, folds, resolver->spec->seed, fault) : NULL;
    if (folds && !fold)
        return false;

    g_autofree Extremes *fits = g_new0(Extremes, folds + 1);
    for (size_t c = 0; c < sample->classes; c++) {
        g_autofree double *held = g_new0(double, folds + 1);
        for (size_t i = sample->class_start[c]; fold && i < sample->class_start[c + 1]; i++)
            held[fold[i]] += row_weight(resolver->train, sample->rows[i]);
        double mass = sample_class_mass(sample, resolver->train, c);
        for (size_t fit = 0; fit <= folds; fit++)
            extremes_add(&fits[fit], (mass - held[fit]) * resolver->classes.weight[c]);
    }
    *limit = 1;
    for (size_t fit = 0; fit <= folds; fit++)
        *limit = fmin(*limit, largest_nu(fits[fit].lightest, fits[fit].heaviest));
    return true;
}

static bool check_nu(Resolver *resolver, Fault *fault)
{
    const double rounding = 1 + 1e-12;
    const JobSpec *spec = resolver->spec;
    double limit = 1;
    if (spec->type == SVM_NU_SVC && !json_is_string(spec->class_weight) &&
        !find_largest_nu(resolver, &limit, fault))
        return false;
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

/* Of the cells that the kernel will see. */
static bool measure_cells(Resolver *resolver, size_t *features, double *variance, Fault *fault)
{
    const Dataset *train = resolver->train;
    *features = train->features;
    *variance = train->variance;
    bool as_given = resolver->spec->scale == SCALE_NONE && !train->weight &&
                    training_rows(resolver) == train->x.rows;
    if (!train->table && (as_given || resolver->spec->gamma_rule == GAMMA_AUTO))
        return true;
    if (!need_sample(resolver, fault))
        return false;

    ScalerInput input = sample_scaler_input(&resolver->sample, resolver->spec, train);
    g_auto(Encoder) encoder = {0};
    g_auto(Matrix) encoded = {0};
    if (train->table && (!encoder_fit(&encoder, train->table, &input, fault) ||
                         !encoder_apply(&encoder, &train->x, &encoded, fault)))
        return false;
    AccelMatrix x = matrix_view(&encoded);
    if (train->table)
        input = encoder_output(&encoder, input, &x);
    *features = input.features;
    g_auto(Scaler) scaler = {0};
    return scaler_fit(&scaler, resolver->spec->scale, &input, variance, fault);
}

static bool settle_gamma(Resolver *resolver, Fault *fault)
{
    JobSpec *spec = resolver->spec;
    if (spec->gamma_rule == GAMMA_GIVEN || json_is_array(json_object_get(spec->search, "gamma")) ||
        !kernel_has_gamma(spec->kernel.type))
        return true;
    size_t features;
    double variance;
    if (!measure_cells(resolver, &features, &variance, fault))
        return false;
    if (spec->gamma_rule == GAMMA_AUTO)
        variance = 1;
    double gamma = variance == 0 ? 1 : 1 / (features * variance);
    if (!isnormal(gamma)) {
        job_refuse(fault, "invalid_parameter", "gamma", NULL,
                   "the dataset's values are too large or too small for gamma \"scale\"");
        return fault_advise(fault, "Use \"scale\": \"standard\".");
    }
    spec->kernel.gamma = gamma;
    spec->gamma_rule = GAMMA_GIVEN;
    return true;
}

static double target_deviation(const Resolver *resolver)
{
    const Labels none = {0};
    g_autoptr(Scorecard) card = scorecard_new(&none);
    for (size_t i = 0; i < resolver->sample.count; i++) {
        size_t row = resolver->sample.rows[i];
        scorecard_add(card, resolver->train->y[row], 0, row_weight(resolver->train, row));
    }
    json_auto_t *metrics = scorecard_json(card);
    double deviation = sqrt(json_number_value(json_object_get(metrics, "baseline")));
    return isnormal(deviation) ? deviation : 1;
}

static bool settle_search(Resolver *resolver, Fault *fault)
{
    JobSpec *spec = resolver->spec;
    if (!spec->search)
        return true;
    if (!need_sample(resolver, fault))
        return false;
    resolver->hints.target_deviation =
        svm_is_regression(spec->type) ? target_deviation(resolver) : 1;
    grid_settle(spec, &resolver->hints);
    return check_fits(resolver, fault);
}

static bool check_test_set(const Resolver *resolver, const Dataset *test, Fault *fault)
{
    Model shape = model_shape(resolver->spec, resolver->train);
    shape.source_row = &(const uint32_t){0}; /* not imported */
    g_autoptr(Dataset) matched = NULL;
    if (!model_match_rows(&shape, &test, &matched, fault) ||
        !model_check_rows(&shape, test, resolver->warnings, fault))
        return job_refuse(fault, fault->code, "test_dataset", NULL, "test_dataset: %s",
                          fault->message);
    return check_labels(resolver->spec->type, test, "test_dataset", fault);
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
    bool precomputed = spec->kernel.type == ACCEL_PRECOMPUTED;
    if (spec->scale == SCALE_AUTO)
        spec->scale = train->table ? SCALE_STANDARD : SCALE_NONE;
    repeat_dataset_warnings(spec, train, warnings);
    return check_training_set(spec, train, fault) &&
           classes_find(&resolver.classes, spec, train, fault) && check_classes(&resolver, fault) &&
           check_holdout(&resolver, fault) && check_folds(&resolver, fault) &&
           check_nu(&resolver, fault) && gilbert_resolve(spec, &resolver.classes, train, fault) &&
           qr_resolve(spec, train, resolver.classes.count, warnings, fault) &&
           (!precomputed || kernel_matrix_check(train, warnings, fault)) &&
           (!test || check_test_set(&resolver, test, fault)) && settle_gamma(&resolver, fault) &&
           settle_search(&resolver, fault);
}
