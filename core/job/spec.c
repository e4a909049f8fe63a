#include "core/job/spec.h"

#include "core/job/types/analysis.h"
#include "core/job/solvers/gilbert.h"
#include "core/job/grid.h"
#include "core/job/parameters.h"
#include "core/job/types/predict.h"
#include "core/job/solvers/qr/settings.h"
#include "core/model/model.h"

#define MAX_CLASS_WEIGHT 1e12
#define OUTLIER_SHARE 0.05 /* one_class's nu */

static const JobSpec DEFAULTS = {
    .job_type = JOB_AUTO,
    .kernel = {.type = ACCEL_RBF, .degree = 3},
    .c = 1,
    .nu = 0.5,
    .epsilon = 0.1,
    .tolerance = 0.001,
    .shrinking = true,
    .scale = SCALE_AUTO,
    .clusters = 8,
    .restarts = 10,
};

static void append_pointer_step(GString *pointer, const char *step)
{
    g_autoptr(GString) escaped = g_string_new(step);
    g_string_replace(escaped, "~", "~0", 0);
    g_string_replace(escaped, "/", "~1", 0);
    g_string_append_printf(pointer, "/%s", escaped->str);
}

/* Text that was cut to fit its buffer may end inside a character. */
static void drop_broken_end(char *text)
{
    const char *end;
    g_utf8_validate(text, -1, &end);
    text[end - text] = 0;
}

bool job_refuse(Fault *fault, const char *code, const char *parameter, const char *member,
                const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    fault_set(fault, FAULT_INVALID, code, "%s", message);
    drop_broken_end(fault->message);

    g_autoptr(GString) pointer = g_string_new("");
    append_pointer_step(pointer, parameter);
    if (member)
        append_pointer_step(pointer, member);
    g_strlcpy(fault->pointer, pointer->str, sizeof fault->pointer);
    drop_broken_end(fault->pointer);
    return false;
}

bool job_blame(Fault *fault, const char *parameter)
{
    fault->kind = FAULT_INVALID;
    g_snprintf(fault->pointer, sizeof fault->pointer, "/%s", parameter);
    return false;
}

static bool refuse_unknown(const char *key, Fault *fault)
{
    job_refuse(fault, "unknown_parameter", key, NULL, "a job has no parameter \"%s\"", key);
    for (const Parameter *parameter = PARAMETERS; parameter->name; parameter++)
        if (g_ascii_strcasecmp(key, parameter->name) == 0 ||
            g_strcmp0(key, parameter->elsewhere) == 0)
            fault_advise(fault, "Write \"%s\".", parameter->name);
    return false;
}

static bool read_member(JobSpec *spec, const char *key, json_t *value, Fault *fault)
{
    const Parameter *parameter = parameter_find(key);
    if (!parameter)
        return refuse_unknown(key, fault);
    if (json_is_null(value) || parameter_read(spec, parameter, value))
        return true;
    g_autofree char *good = parameter_good_values(parameter);
    return job_refuse(fault, "invalid_parameter", key, NULL, "\"%s\" must be %s", key, good);
}

bool job_is_given(json_t *json, const char *name)
{
    json_t *value = json_object_get(json, name);
    return value && !json_is_null(value);
}

static bool check_scopes(const JobSpec *spec, json_t *json, Fault *fault)
{
    for (const Parameter *parameter = PARAMETERS; parameter->name; parameter++)
        if (job_is_given(json, parameter->name) && !in_scope(spec, parameter->scope))
            return job_refuse(fault, "unused_parameter", parameter->name, NULL,
                              "\"%s\" would have no effect: it applies only to %s", parameter->name,
                              scope_text(parameter->scope));
    return true;
}

static bool check_class_weights(json_t *weights, Fault *fault)
{
    const char *label;
    json_t *value;
    json_object_foreach (weights, label, value) {
        double weight = json_number_value(value);
        if (!json_is_number(value) || weight < 0 || weight > MAX_CLASS_WEIGHT)
            return job_refuse(fault, "invalid_parameter", "class_weight", label,
                              "a class's weight must be a number from 0 to %g", MAX_CLASS_WEIGHT);
    }
    return true;
}

static bool check_axis(const JobSpec *spec, json_t *json, const char *name, Fault *fault)
{
    if (!g_strv_contains(AXIS_NAMES, name))
        return job_refuse(fault, "unknown_parameter", "search", name,
                          "a search is over c, gamma, nu and epsilon, not \"%s\"", name);
    const Parameter *parameter = parameter_find(name);
    if (!in_scope(spec, parameter->scope))
        return job_refuse(fault, "unused_parameter", "search", name,
                          "\"%s\" would have no effect: it applies only to %s", name,
                          scope_text(parameter->scope));
    if (job_is_given(json, name))
        return job_refuse(fault, "unused_parameter", name, NULL,
                          "\"%s\" would have no effect: it is also searched", name);

    json_t *list = json_object_get(spec->search, name), *value;
    bool good = says_auto(list) || json_array_size(list);
    JobSpec scratch = *spec;
    size_t i;
    json_array_foreach (list, i, value)
        good = good && json_is_number(value) && parameter_read(&scratch, parameter, value);
    return good ||
           job_refuse(fault, "invalid_parameter", "search", name,
                      "the search for %s must be \"auto\", or a list of numbers that %s may be",
                      name, name);
}

/* "auto" stands for the parameters that apply and are not given. nu_svr's nu is left alone. */
static bool read_search(JobSpec *spec, json_t *json, Fault *fault)
{
    if (says_auto(json_object_get(json, "search"))) {
        json_decref(spec->search);
        spec->search = json_object();
        for (const char *const *name = AXIS_NAMES; *name; name++)
            if (in_scope(spec, parameter_find(*name)->scope) && !job_is_given(json, *name) &&
                !(spec->type == SVM_NU_SVR && g_str_equal(*name, "nu")))
                json_object_set_new(spec->search, *name, json_string("auto"));
        if (!json_object_size(spec->search))
            return job_refuse(fault, "unused_parameter", "search", NULL,
                              "nothing is left to search: every parameter is given");
    }
    const char *name;
    json_t *list;
    json_object_foreach (spec->search, name, list)
        if (!check_axis(spec, json, name, fault))
            return false;
    return true;
}

static bool check_combinations(const JobSpec *spec, Fault *fault)
{
    const char *code = "invalid_parameter";
    bool regression = svm_is_regression(spec->type);
    if (regression != metric_is_for_regression(spec->metric))
        return job_refuse(
            fault, code, "metric", NULL, "the metric of %s must be %s", SVM_TYPE_NAMES[spec->type],
            regression ? "mse, mae or r2" : "accuracy, balanced_accuracy, f1 or roc_auc");
    if (spec->holdout > 0 && spec->test_dataset)
        return job_refuse(fault, code, "holdout", NULL, "give either holdout or test_dataset");
    if (spec->kernel.type != ACCEL_PRECOMPUTED)
        return true;
    if (spec->scale != SCALE_AUTO && spec->scale != SCALE_NONE)
        return job_refuse(fault, code, "scale", NULL, "a precomputed kernel cannot be scaled");
    if (spec->backend != BACKEND_AUTO && spec->backend != BACKEND_CPU)
        return job_refuse(fault, code, "backend", NULL, "only the CPU takes a precomputed kernel");
    return true;
}

static bool read_svm(JobSpec *spec, Fault *fault)
{
    json_t *json = spec->given;
    if (!job_is_given(json, "metric") && svm_is_regression(spec->type))
        spec->metric = METRIC_MSE;
    if (!job_is_given(json, "nu") && spec->type == SVM_ONE_CLASS &&
        spec->conventions != CONVENTIONS_LIBSVM)
        spec->nu = OUTLIER_SHARE;
    return check_scopes(spec, json, fault) && check_class_weights(spec->class_weight, fault) &&
           read_search(spec, json, fault) && check_combinations(spec, fault) &&
           (spec->solver != SOLVER_QR || qr_spec_read(spec, json, fault)) &&
           (spec->solver != SOLVER_GILBERT || gilbert_spec_read(spec, json, fault));
}

bool job_spec_set_type(JobSpec *spec, SvmType type, Fault *fault)
{
    spec->job_type = (JobType)type;
    spec->type = type;
    g_clear_pointer(&spec->model, g_free); /* which is read again */
    return read_svm(spec, fault);
}

static SvmType implied_type(const JobSpec *spec)
{
    bool regression = job_is_given(spec->given, "epsilon") ||
                      json_object_get(spec->search, "epsilon") ||
                      metric_is_for_regression(spec->metric);
    return regression ? SVM_EPSILON_SVR : SVM_C_SVC;
}

static bool read_spec(JobSpec *spec, json_t *json, Fault *fault)
{
    if (!json_is_object(json))
        return fault_set(fault, FAULT_INVALID, "invalid_parameter", "a job must be a JSON object");
    spec->given = json_deep_copy(json);
    const char *key;
    json_t *value;
    json_object_foreach (json, key, value)
        if (!read_member(spec, key, value, fault))
            return false;
    if (!spec->dataset)
        return job_refuse(fault, "missing_parameter", "dataset", NULL, "a job needs a \"dataset\"");
    if (spec->job_type == JOB_PREDICT)
        return prediction_spec_check(spec, json, fault);
    if (job_is_analysis(spec))
        return analysis_spec_read(spec, json, fault);
    spec->type = spec->job_type == JOB_AUTO ? implied_type(spec) : (SvmType)spec->job_type;
    return read_svm(spec, fault);
}

JobSpec *job_spec_parse(json_t *json, Fault *fault)
{
    g_autoptr(JobSpec) spec = g_memdup2(&DEFAULTS, sizeof DEFAULTS);
    return read_spec(spec, json, fault) ? g_steal_pointer(&spec) : NULL;
}

void job_spec_free(JobSpec *spec)
{
    if (!spec)
        return;
    g_free(spec->dataset);
    g_free(spec->test_dataset);
    g_free(spec->name);
    g_free(spec->model);
    json_decref(spec->given);
    json_decref(spec->class_weight);
    json_decref(spec->positive);
    json_decref(spec->search);
    g_free(spec);
}

static bool applies(const JobSpec *spec, const Parameter *parameter)
{
    if (spec->job_type == JOB_PREDICT)
        return prediction_takes(parameter->name);
    if (job_is_analysis(spec))
        return analysis_takes(spec->job_type, parameter->name);
    return in_scope(spec, parameter->scope);
}

json_t *job_spec_json(const JobSpec *spec)
{
    json_t *json = json_object();
    for (const Parameter *parameter = PARAMETERS; parameter->name; parameter++) {
        json_t *value = applies(spec, parameter) ? parameter_json(spec, parameter) : NULL;
        if (value)
            json_object_set_new(json, parameter->name, value);
    }
    for (const char *const *name = AXIS_NAMES; *name; name++)
        if (json_object_get(spec->search, *name))
            json_object_del(json, *name);
    return json;
}

JobSpec job_spec_at(const JobSpec *spec, json_t *settings)
{
    JobSpec point = *spec;
    point.search = NULL;
    const char *name;
    json_t *value;
    json_object_foreach (settings, name, value)
        parameter_read(&point, parameter_find(name), value);
    return point;
}

size_t job_spec_fits(const JobSpec *spec, size_t rows)
{
    size_t validations = 1 + (spec->search ? grid_size(spec) : 0);
    bool calibrates = spec->probability && spec->type != SVM_ONE_CLASS;
    return 1 + validations * spec->folds + (calibrates ? MIN(rows, JOB_CALIBRATION_FOLDS) : 0);
}
