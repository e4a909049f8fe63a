#include "core/job/types/svm/defaults.h"

#include "core/job/types/svm/label_meaning.h"
#include "core/model/model.h"

/* Of the target's deviation. A tighter tolerance asks for more than a long sum can hold. */
#define LEAST_RELATIVE_TOLERANCE 1e-6

/* A list in a search gives a parameter too. */
static bool gives(const JobSpec *spec, const char *name)
{
    return job_is_given(spec->given, name) || json_is_array(json_object_get(spec->search, name));
}

static bool asks_for_classes(const JobSpec *spec)
{
    return spec->class_weight || spec->positive || spec->solver != SOLVER_SMO ||
           job_is_given(spec->given, "metric");
}

static bool refuse_toss_up(const Dataset *train, Fault *fault)
{
    job_refuse(fault, "ambiguous_type", "type", NULL,
               "the label has %zu different whole numbers, which may name classes (the type c_svc) "
               "or measure a quantity (the type epsilon_svr)",
               train->class_count);
    return fault_advise(fault, "Say which: \"type\": \"c_svc\" or \"type\": \"epsilon_svr\".");
}

bool settle_type(JobSpec *spec, const Dataset *train, Fault *fault)
{
    if (spec->job_type != JOB_AUTO)
        return true;
    if (spec->conventions == CONVENTIONS_LIBSVM || train->labels == LABELS_TEXT ||
        train->class_count == 2)
        return job_spec_set_type(spec, SVM_C_SVC, fault);
    LabelMeaning meaning = label_meaning(train);
    if (spec->type == SVM_EPSILON_SVR || meaning == LABEL_IS_QUANTITY)
        return job_spec_set_type(spec, SVM_EPSILON_SVR, fault) ||
               fault_prefix(fault, "the label is a quantity, so the type is epsilon_svr");
    if (meaning == LABEL_IS_UNCLEAR && !asks_for_classes(spec))
        return refuse_toss_up(train, fault);
    return job_spec_set_type(spec, SVM_C_SVC, fault);
}

/* A gamma, or a linear kernel's c, was chosen for the features as they are. */
void settle_scale(JobSpec *spec, const Dataset *train)
{
    if (spec->scale != SCALE_AUTO)
        return;
    AccelKernelType kernel = spec->kernel.type;
    bool as_given = kernel == ACCEL_PRECOMPUTED || spec->conventions == CONVENTIONS_LIBSVM ||
                    gives(spec, kernel == ACCEL_LINEAR ? "c" : "gamma");
    spec->scale = train->table || (dataset_has_unequal_scales(train) && !as_given) ? SCALE_STANDARD
                                                                                   : SCALE_NONE;
}

void settle_positive(JobSpec *spec, const Classes *classes)
{
    if (!svm_is_classifier(spec->type) || classes->count != 2)
        return;
    json_decref(spec->positive);
    spec->positive = label_json(&classes->labels, labels_positive(&classes->labels));
}

bool settle_gamma(JobSpec *spec, const Statistics *statistics, Fault *fault)
{
    if (spec->gamma_rule == GAMMA_GIVEN || json_is_array(json_object_get(spec->search, "gamma")) ||
        !kernel_has_gamma(spec->kernel.type))
        return true;
    const double by_scale[] = {[SCALE_NONE] = statistics->plain_variance,
                               [SCALE_STANDARD] = statistics->standard_variance,
                               [SCALE_MINMAX] = statistics->minmax_variance};
    double variance = spec->gamma_rule == GAMMA_AUTO ? 1 : by_scale[spec->scale];
    double gamma = variance == 0 ? 1 : 1 / ((double)statistics->width * variance);
    if (!isnormal(gamma)) {
        job_refuse(fault, "invalid_parameter", "gamma", NULL,
                   "the dataset's values are too large or too small for gamma \"scale\"");
        return fault_advise(fault, "Use \"scale\": \"standard\".");
    }
    spec->kernel.gamma = gamma;
    spec->gamma_rule = GAMMA_GIVEN;
    return true;
}

double target_unit(const JobSpec *spec, const Statistics *statistics)
{
    double deviation = statistics->label_deviation;
    return svm_is_regression(spec->type) && isnormal(deviation) ? deviation : 1;
}

void settle_target_parameters(JobSpec *spec, const Statistics *statistics)
{
    if (spec->conventions == CONVENTIONS_LIBSVM)
        return;
    double unit = target_unit(spec, statistics);
    if (!job_is_given(spec->given, "c"))
        spec->c *= unit;
    if (!job_is_given(spec->given, "epsilon"))
        spec->epsilon *= unit;
    if (job_is_given(spec->given, "tolerance") || unit == 1)
        return;
    /* A job that gives its own epsilon may want a far closer fit than the deviation suggests. */
    double relative = spec->tolerance * unit;
    spec->tolerance = gives(spec, "epsilon")
                          ? CLAMP(spec->tolerance, LEAST_RELATIVE_TOLERANCE * unit, relative)
                          : relative;
}
