/* A job with warm_start takes the earlier model's settings, but for those that it gives itself. */
#include "core/job/parameters.h"
#include "core/job/refusal.h"
#include "core/job/types/svm/svm.h"
#include "core/predict/match.h"
#include "core/train/solver.h"

/* In the order in which they are settled. A value means something only beside the same values of
 * the settings that it is tied to, so it is not taken if the job has changed one of those. */
static const struct {
    const char *name;
    const char *tied_to[4];
    bool for_two_classes;
    bool names_classes;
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
    {.name = "probability"},
    {"positive", .for_two_classes = true, .names_classes = true},
    {"threshold", .tied_to = {"probability"}, .for_two_classes = true},
    {.name = "metric"}, /* last, since a threshold of "auto" gives the job a score */
};

json_t *warm_settings_json(const JobSpec *spec)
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

/* An imported model, or one of an earlier release, has only what its own bytes tell. */
static json_t *earlier_settings(const JobSpec *spec)
{
    if (spec->warm_settings)
        return json_incref(spec->warm_settings);
    const Model *model = spec->warm_model;
    json_t *settings = model_describe(model);
    json_object_del(settings, "threshold"); /* every two-class model shows one, set or not */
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

static bool takes_setting(const JobSpec *spec, const Dataset *train, const json_t *earlier,
                          size_t s)
{
    const char *name = SETTINGS[s].name;
    g_autofree char *elsewhere = parameter_applies_only_to(parameter_find(name), spec);
    bool open =
        !job_gives(spec, name) || (g_str_equal(name, "type") && spec->job_type == JOB_TYPE_AUTO);
    for (const char *const *tie = SETTINGS[s].tied_to; *tie; tie++)
        open &= !has_changed(spec, earlier, *tie);
    return open && json_object_get(earlier, name) && !elsewhere && !is_searched(spec, name) &&
           (!SETTINGS[s].for_two_classes || has_two_classes(spec, train)) &&
           (!SETTINGS[s].names_classes ||
            has_classes(train, json_object_get(earlier, name), g_str_equal(name, "positive")));
}

static bool take_settings(JobSpec *spec, const Dataset *train, Fault *fault)
{
    json_auto_t *earlier = earlier_settings(spec);
    if (!job_gives(spec, "preprocessing"))
        spec->preprocessing = job_gives(spec, "scale") ? PREPROCESSING_REFIT : PREPROCESSING_KEEP;
    for (size_t s = 0; s < G_N_ELEMENTS(SETTINGS); s++) {
        if (!takes_setting(spec, train, earlier, s))
            continue;
        json_auto_t *setting =
            json_pack("{sO}", SETTINGS[s].name, json_object_get(earlier, SETTINGS[s].name));
        if (!parameters_read(spec, NULL, setting, fault))
            return false;
        spec->type = JOB_TYPES[spec->job_type].svm;
    }
    return spec->preprocessing == PREPROCESSING_REFIT || !has_changed(spec, earlier, "scale") ||
           job_refuse(fault, ERR_INVALID_PARAMETER, "preprocessing", NULL,
                      "the earlier model's preprocessing cannot be kept with another scale");
}

static bool refuse_model(Fault *fault, const char *cause)
{
    return job_refuse(fault, ERR_UNSUITABLE_WARM_START, "warm_start", NULL,
                      "the job cannot begin at this model: %s", cause);
}

static bool check_job(const JobSpec *spec, Fault *fault)
{
    const Model *model = spec->warm_model;
    if (svm_is_classifier(spec->type) != svm_is_classifier(model->type) ||
        svm_is_regression(spec->type) != svm_is_regression(model->type)) {
        g_autofree char *cause =
            g_strdup_printf("its type is %s, and the job's is %s", SVM_TYPE_NAMES[model->type],
                            SVM_TYPE_NAMES[spec->type]);
        return refuse_model(fault, cause);
    }
    if (job_solver(spec)->why_cold) {
        job_refuse(fault, ERR_UNSUITABLE_WARM_START, "warm_start", NULL,
                   "the solver %s cannot begin at a model: %s", SOLVERS[spec->solver].name,
                   job_solver(spec)->why_cold);
        return fault_advise(fault, "Leave out \"warm_start\", or use \"solver\": \"smo\".");
    }
    if (model->functions.weights != job_fits_weights(spec))
        return refuse_model(fault,
                            model->functions.weights
                                ? "it has only weights, which only the solver linear takes"
                                : "it has support vectors, and the solver linear takes weights");
    if ((model->functions.kernel.type == ACCEL_PRECOMPUTED) !=
        (spec->kernel.type == ACCEL_PRECOMPUTED))
        return refuse_model(fault, "only one of the two has a precomputed kernel");
    return !spec->max_iterations ||
           refuse_model(fault, "with max_iterations the result would depend on where it began");
}

/* The dataset may have more columns and categories than the model. */
static bool check_columns(const Model *model, const Dataset *train, Fault *fault)
{
    if (!model->table != !train->table)
        return refuse_model(fault, model->table
                                       ? "it was trained on a table, and the dataset is none"
                                       : "it was trained on a matrix, and the dataset is a table");
    if (!model->table) {
        json_auto_t *unused = json_array();
        if (model->functions.kernel.type == ACCEL_PRECOMPUTED ||
            model_check_rows(model, train, unused, fault))
            return true;
        fault_prefix(fault, "warm_start");
        return job_blame(fault, "warm_start");
    }
    g_autoptr(GHashTable) features = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t f = 0; f < train->table->count; f++)
        g_hash_table_insert(features, (char *)train->table->features[f].name,
                            (void *)&train->table->features[f]);
    for (size_t f = 0; f < model->table->count; f++) {
        const TableFeature *earlier = &model->table->features[f];
        const TableFeature *own = g_hash_table_lookup(features, earlier->name);
        if (own && own->kind == earlier->kind)
            continue;
        g_autofree char *cause =
            g_strdup_printf("its column \"%s\" is a %s, and the dataset has no such feature",
                            earlier->name, FEATURE_KIND_NAMES[earlier->kind]);
        return refuse_model(fault, cause);
    }
    return true;
}

bool settle_warm_start(JobSpec *spec, const Dataset *train, Fault *fault)
{
    if (!spec->warm_start)
        return true;
    if (spec->warm_model->type == SVM_KMEANS)
        return refuse_model(fault, "it holds k-means's centres, and is no SVM");
    return take_settings(spec, train, fault) && check_job(spec, fault) &&
           job_check_unused(spec, fault) && svm_check(spec, fault) &&
           check_columns(spec->warm_model, train, fault);
}
