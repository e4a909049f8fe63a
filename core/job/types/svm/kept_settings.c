/* A job takes the settings that it does not give from the model of its warm_start, and some from
 * the live model that it is to replace. */
#include "core/job/parameters.h"
#include "core/job/refusal.h"
#include "core/job/types/svm/svm.h"
#include "core/model/threshold.h"

/* In the order in which they are settled. A value means something only beside the same values of
 * the settings that it is tied to, so it is not taken if the job has changed one of those. */
static const struct {
    const char *name;
    const char *tied_to[4];
    bool for_two_classes;
    bool names_classes;
    bool for_callers; /* programs that call the model depend on it, or it says what a good one is */
} SETTINGS[] = {
    {.name = "type"},
    {.name = "solver"},
    {"kernel", .tied_to = {"solver"}},
    {.name = "scale"},
    {.name = "target"},
    {.name = "linear"},
    {"gamma", .tied_to = {"kernel", "scale"}},
    {"degree", .tied_to = {"kernel"}},
    {"coef0", .tied_to = {"kernel"}},
    {"c", .tied_to = {"kernel", "target"}},
    {.name = "nu"},
    {"epsilon", .tied_to = {"target"}},
    {"tolerance", .tied_to = {"type", "solver", "target"}},
    {"class_weight", .names_classes = true},
    {"probability", .for_callers = true},
    {"positive", .for_two_classes = true, .names_classes = true, .for_callers = true},
    {"threshold", .tied_to = {"probability"}, .for_two_classes = true, .for_callers = true},
    {"metric", .for_callers = true}, /* last, since a threshold of "auto" gives the job a score */
};

json_t *kept_settings_json(const JobSpec *spec)
{
    json_auto_t *all = job_spec_json(spec);
    json_t *settings = json_object();
    for (size_t s = 0; s < G_N_ELEMENTS(SETTINGS); s++) {
        json_t *value = json_object_get(all, SETTINGS[s].name);
        if (value && !json_is_null(value))
            json_object_set(settings, SETTINGS[s].name, value);
    }
    return settings;
}

/* Only a server's job sets one, and not in the releases whose models had no fingerprints. */
static bool may_have_set_threshold(const Model *model)
{
    if (!model->fingerprints || !model->prob_b || !model_has_threshold(model))
        return false;
    double threshold = model_threshold(model);
    return MIN(threshold, 1 - threshold) > LEAST_CHANCE;
}

/* An imported model, or one of an earlier release, has only what its own bytes tell. */
static json_t *earlier_settings(const Model *model, json_t *described)
{
    if (described)
        return json_incref(described);
    json_t *settings = model_describe(model);
    if (!may_have_set_threshold(model)) /* every two-class model shows one, set or not */
        json_object_del(settings, "threshold");
    json_object_set_new(settings, "solver",
                        json_string(model->functions.weights ? "linear" : "smo"));
    if (model->hinge)
        json_object_set_new(settings, "linear", json_pack("{ss}", "loss", "hinge"));
    return settings;
}

static bool is_searched(const JobSpec *spec, const char *name)
{
    for (Axis axis = 0; axis < AXIS_COUNT; axis++)
        if (g_str_equal(AXIS_NAMES[axis], name))
            return spec->search.axis[axis].searched || spec->search.automatic;
    return false;
}

static bool has_changed(const JobSpec *spec, const json_t *earlier, const char *name)
{
    const Parameter *parameter = parameter_find(name);
    const json_t *before = json_object_get(earlier, name);
    json_auto_t *now = parameter->kind->write(spec, parameter);
    return before && !json_equal(before, now);
}

/* To one_class, any labels are two classes: the anomalies, and the rest. */
static bool has_two_classes(const JobSpec *spec, const Dataset *train)
{
    return spec->type == SVM_ONE_CLASS ? train->class_count >= 2 : train->class_count == 2;
}

/* Whether the dataset still has the class that a label names, or all that an object's keys do. */
static bool has_classes(const Dataset *train, json_t *value, bool is_label)
{
    g_auto(Classes) classes = {0};
    if (!train->class_count ||
        !classes_find(&classes, &(JobSpec){.type = SVM_C_SVC}, train, &(Fault){0}))
        return false;
    const Labels *labels = &classes.labels;
    if (is_label)
        return (json_is_string(value)
                    ? labels_find_text(labels, json_string_value(value))
                    : labels_find_number(labels, json_number_value(value))) < labels->count;
    const char *label;
    json_t *weight;
    json_object_foreach (value, label, weight)
        if (labels_find_text(labels, label) == labels->count)
            return false;
    return true;
}

/* A threshold needs probabilities, and "auto" a metric that can choose one. */
static bool is_ruled_out(const JobSpec *spec, const char *name, const json_t *value)
{
    if (g_str_equal(name, "probability"))
        return spec->threshold.rule;
    return g_str_equal(name, "threshold") && value_is_word(value, "auto") &&
           !METRICS[spec->metric].tunes_threshold;
}

static bool takes_setting(const JobSpec *spec, const Dataset *train, const json_t *earlier,
                          size_t s)
{
    const char *name = SETTINGS[s].name;
    g_autofree char *elsewhere = parameter_applies_only_to(parameter_find(name), spec);
    bool open =
        !job_gives(spec, name) || (g_str_equal(name, "type") && spec->job_type == JOB_TYPE_AUTO);
    for (const char *const *tie = SETTINGS[s].tied_to; *tie; tie++)
        open &= !has_changed(spec, earlier, *tie);
    json_t *value = json_object_get(earlier, name);
    return open && value && !elsewhere && !is_searched(spec, name) &&
           !is_ruled_out(spec, name, value) &&
           (!SETTINGS[s].for_two_classes || has_two_classes(spec, train)) &&
           (!SETTINGS[s].names_classes || has_classes(train, value, g_str_equal(name, "positive")));
}

static bool take_setting(JobSpec *spec, const Dataset *train, const json_t *earlier, size_t s,
                         Fault *fault)
{
    if (!takes_setting(spec, train, earlier, s))
        return true;
    const char *name = SETTINGS[s].name;
    json_auto_t *setting = json_pack("{sO}", name, json_object_get(earlier, name));
    if (!parameters_read(spec, NULL, setting, fault))
        return false;
    spec->type = JOB_TYPES[spec->job_type].svm;
    return true;
}

bool take_warm_settings(JobSpec *spec, const Dataset *train, Fault *fault)
{
    json_auto_t *earlier = earlier_settings(spec->warm_model, spec->warm_settings);
    if (!job_gives(spec, "preprocessing"))
        spec->preprocessing = job_gives(spec, "scale") ? PREPROCESSING_REFIT : PREPROCESSING_KEEP;
    for (size_t s = 0; s < G_N_ELEMENTS(SETTINGS); s++)
        if (!take_setting(spec, train, earlier, s, fault))
            return false;
    return spec->preprocessing == PREPROCESSING_REFIT || !has_changed(spec, earlier, "scale") ||
           job_refuse(fault, ERR_INVALID_PARAMETER, "preprocessing", NULL,
                      "the earlier model's preprocessing cannot be kept with another scale");
}

bool take_live_settings(JobSpec *spec, const Dataset *train, Fault *fault)
{
    if (!spec->live_model || !svm_same_task(spec->live_model->type, spec->type))
        return true;
    json_auto_t *live = earlier_settings(spec->live_model, spec->live_settings);
    for (size_t s = 0; s < G_N_ELEMENTS(SETTINGS); s++)
        if (SETTINGS[s].for_callers && !take_setting(spec, train, live, s, fault))
            return false;
    return svm_check(spec, fault);
}
