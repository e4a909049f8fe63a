#include "core/job/features.h"
#include "core/job/refusal.h"
#include "core/job/types/svm/label_meaning.h"
#include "core/job/types/svm/svm.h"
#include "core/train/solver.h"

/* As a share of the target's deviation. A long sum is not accurate enough for a tighter one. */
#define LEAST_RELATIVE_TOLERANCE 1e-6
#define LEAST_MEAN_WEIGHT 0.1
/* With fewer, fits are quick anyway, and a row or two may decide a search. */
#define LEAST_ROWS_SCREENED_LOOSELY 2000

static bool asks_for_classes(const JobSpec *spec)
{
    return job_gives(spec, "class_weight") || job_gives(spec, "positive") ||
           job_gives(spec, "threshold") || job_gives(spec, "metric") ||
           job_solver(spec)->only_classifies;
}

/* The parameters were checked for the type that they implied, which may be another. */
static bool take_type(JobSpec *spec, SvmType type, Fault *fault)
{
    while (!g_str_equal(JOB_TYPES[spec->job_type].name, SVM_TYPE_NAMES[type]))
        spec->job_type++;
    spec->type = type;
    return job_check_unused(spec, fault) && svm_check(spec, fault);
}

static bool refuse_ambiguous(const Dataset *train, Fault *fault)
{
    job_refuse(fault, ERR_AMBIGUOUS_TYPE, "type", NULL,
               "the label has %zu different numbers, which may name classes (the type c_svc) "
               "or measure a quantity (the type epsilon_svr)",
               train->class_count);
    return fault_advise(fault, "Say which: \"type\": \"c_svc\" or \"type\": \"epsilon_svr\".");
}

static bool refuse_free_text(const Dataset *train, Fault *fault)
{
    job_refuse(fault, ERR_UNSUITABLE_LABELS, "type", NULL,
               "the label has %zu different texts in %zu rows, such as \"%s\", so it seems to be "
               "neither classes nor a number",
               train->class_count, train->x.rows, train->label_names[0]);
    return fault_advise(fault, "To predict a quantity, write it as plain numbers. If these are "
                               "classes, say \"type\": \"c_svc\".");
}

bool settle_type(JobSpec *spec, const Dataset *train, Fault *fault)
{
    if (spec->job_type != JOB_TYPE_AUTO)
        return true;
    if (spec->conventions != CONVENTIONS_LIBSVM && label_is_free_text(train))
        return refuse_free_text(train, fault);
    if (spec->conventions == CONVENTIONS_LIBSVM || train->labels == LABELS_TEXT ||
        train->class_count == 2)
        return take_type(spec, SVM_C_SVC, fault);
    LabelMeaning meaning = label_meaning(train);
    if (spec->type == SVM_EPSILON_SVR || meaning == LABEL_IS_QUANTITY)
        return take_type(spec, SVM_EPSILON_SVR, fault) ||
               fault_prefix(fault, "the label is a quantity, so the type is epsilon_svr");
    if (meaning == LABEL_IS_UNCLEAR && !asks_for_classes(spec))
        return refuse_ambiguous(train, fault);
    return take_type(spec, SVM_C_SVC, fault);
}

/* Rows of text are nearly always separable, so a kernel adds only time. */
void settle_solver(JobSpec *spec, const Dataset *train, const Statistics *statistics)
{
    if (job_gives(spec, "solver") || job_gives(spec, "kernel") ||
        spec->conventions == CONVENTIONS_LIBSVM ||
        !texts_dominate(train, statistics_texts(statistics, train)))
        return;
    JobSpec linear = *spec;
    while (!job_fits_weights(&linear))
        linear.solver++;
    linear.kernel.type = ACCEL_LINEAR;
    if (svm_check(&linear, &(Fault){0}))
        *spec = linear;
}

void name_positive(JobSpec *spec, const Labels *labels, size_t class)
{
    NumberText buffer;
    g_free(spec->positive.text);
    spec->positive = (GivenLabel){g_strdup(label_text(labels, class, &buffer)),
                                  labels->name ? NAN : labels->value[class]};
}

void settle_positive(JobSpec *spec, const Classes *classes)
{
    if (svm_is_classifier(spec->type) && classes->count == 2)
        name_positive(spec, &classes->labels, labels_positive(&classes->labels));
}

bool settle_gamma(JobSpec *spec, const Statistics *statistics, Fault *fault)
{
    if (spec->gamma_rule == GAMMA_GIVEN || spec->search.axis[AXIS_GAMMA].count ||
        !kernel_takes(spec->kernel.type, TAKES_GAMMA))
        return true;
    double variance = spec->gamma_rule == GAMMA_AUTO ? 1 : variance_under(spec->scale, statistics);
    double gamma = variance == 0 ? 1 : 1 / ((double)statistics->width * variance);
    if (!isnormal(gamma)) {
        job_refuse(fault, ERR_INVALID_PARAMETER, "gamma", NULL,
                   "the dataset's values are too large or too small for gamma \"scale\"");
        return fault_advise(fault, "Use \"scale\": \"standard\".");
    }
    spec->kernel.gamma = gamma;
    spec->gamma_rule = GAMMA_GIVEN;
    return true;
}

bool find_units(Units *units, const JobSpec *spec, const Statistics *statistics, Fault *fault)
{
    *units = (Units){statistics->label_deviation, statistics->trimmed_deviation};
    if (spec->target == TARGET_LOG) {
        if (!log_target_foresee(statistics, fault))
            return false;
        units->epsilon = units->c = statistics->log_deviation;
    }
    if (!svm_is_regression(spec->type) || !isnormal(units->epsilon))
        *units = (Units){1, 1};
    /* A squared loss grows with the target as the weights' own square does. */
    if (job_fits_weights(spec) && spec->linear.loss == LOSS_SQUARED_HINGE)
        units->c = 1;
    /* Weights that are shares of a whole would otherwise count as a fraction of one row. */
    double mean_weight = statistics->weight / (double)statistics->rows;
    if (mean_weight < LEAST_MEAN_WEIGHT && spec->conventions != CONVENTIONS_LIBSVM)
        units->c /= mean_weight;
    return true;
}

void settle_target_parameters(JobSpec *spec, Units units)
{
    if (spec->conventions == CONVENTIONS_LIBSVM)
        return;
    double unit = units.epsilon;
    if (!job_gives(spec, "c"))
        spec->c *= units.c;
    if (!job_gives(spec, "epsilon"))
        spec->epsilon *= unit;
    if (job_gives(spec, "tolerance") || unit == 1 || job_fits_weights(spec))
        return;
    /* A job that gives its own epsilon may want a far closer fit than the deviation suggests. */
    double relative = spec->tolerance * unit;
    spec->tolerance = job_gives(spec, "epsilon") || spec->search.axis[AXIS_EPSILON].count
                          ? CLAMP(spec->tolerance, LEAST_RELATIVE_TOLERANCE * unit, relative)
                          : relative;
}

void settle_screening(JobSpec *spec, size_t rows)
{
    if (!spec->search.automatic || job_gives(spec, "screening_tolerance"))
        return;
    const SolverFunctions *solver = job_solver(spec);
    bool loose = solver->loose_tolerance && rows >= LEAST_ROWS_SCREENED_LOOSELY;
    spec->screening_tolerance = fmax(spec->tolerance, loose ? solver->loose_tolerance(spec) : 0);
}
