#include "core/job/spec.h"

#include <math.h>
#include <string.h>

#include "core/job/analysis.h"
#include "core/job/gilbert.h"
#include "core/job/grid.h"
#include "core/job/qr_spec.h"
#include "core/model/model.h"

#define MAX_TEXT 256 /* characters */
#define MAX_CLASS_WEIGHT 1e12

const char *const JOB_TYPE_NAMES[] = {"c_svc",  "nu_svc",  "one_class", "epsilon_svr", "nu_svr",
                                      "kmeans", "profile", "graph",     NULL};
const char *const BACKEND_NAMES[] = {"auto", "cpu", "xrt", "cuda", "opencl", NULL};
const char *const METRIC_NAMES[] = {
    "accuracy", "balanced_accuracy", "f1", "roc_auc", "mse", "mae", "r2", NULL};
static const char *const SOLVER_NAMES[] = {"smo", "gilbert", "qr", NULL};
static const char *const PRECISION_NAMES[] = {"auto", "float32", "float64", NULL};
static const char *const GAMMA_NAMES[] = {"scale", "auto", NULL};
static const char *const INIT_NAMES[] = {"kmeans++", "forgy", NULL};

static const JobSpec DEFAULTS = {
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

/* The jobs to which a parameter applies. */
typedef enum {
    ALL_JOBS,
    WITH_C,
    WITH_NU,
    WITH_EPSILON,
    WITH_CLASSES,
    WITH_CLUSTERS,
    WITH_GAMMA,
    WITH_DEGREE,
    WITH_COEF0,
    WITH_SCORE,
    WITH_SMO,
    WITH_GILBERT,
    WITH_QR,
} Scope;

static const char *const SCOPE_TEXT[] = {
    [WITH_C] = "the types c_svc, epsilon_svr and nu_svr",
    [WITH_NU] = "the types nu_svc, one_class and nu_svr",
    [WITH_EPSILON] = "the type epsilon_svr",
    [WITH_CLASSES] = "the types c_svc and nu_svc",
    [WITH_CLUSTERS] = "the type kmeans",
    [WITH_GAMMA] = "the kernels rbf, poly and sigmoid",
    [WITH_DEGREE] = "the kernel poly",
    [WITH_COEF0] = "the kernels poly and sigmoid",
    [WITH_SMO] = "the solver smo",
    [WITH_GILBERT] = "the solver gilbert",
    [WITH_QR] = "the solver qr",
    [WITH_SCORE] = "a job with folds, search, holdout or test_dataset",
};

static bool in_scope(const JobSpec *spec, Scope scope)
{
    switch (scope) {
    case WITH_C:
        return spec->type == SVM_C_SVC || svm_is_regression(spec->type);
    case WITH_NU:
        return spec->type != SVM_C_SVC && spec->type != SVM_EPSILON_SVR;
    case WITH_EPSILON:
        return spec->type == SVM_EPSILON_SVR;
    case WITH_CLASSES:
        return svm_is_classifier(spec->type);
    case WITH_CLUSTERS:
        return spec->job_type == JOB_KMEANS;
    case WITH_GAMMA:
        return kernel_has_gamma(spec->kernel.type);
    case WITH_DEGREE:
        return spec->kernel.type == ACCEL_POLY;
    case WITH_COEF0:
        return kernel_has_coef0(spec->kernel.type);
    case WITH_SCORE:
        return spec->folds || spec->search || spec->holdout > 0 || spec->test_dataset;
    case WITH_SMO:
        return spec->solver == SOLVER_SMO;
    case WITH_GILBERT:
        return spec->solver == SOLVER_GILBERT;
    case WITH_QR:
        return spec->solver == SOLVER_QR;
    case ALL_JOBS:
        break;
    }
    return true;
}

typedef enum {
    TEXT,     /* char * */
    CHOICE,   /* an enum */
    FLAG,     /* bool */
    INTEGER,  /* int64_t, from `least` to `most` */
    UNSIGNED, /* the same, as an unsigned */
    REAL,     /* double, from `least` */
    POSITIVE, /* double, above 0 and up to `most` */
    GAMMA,
    CLASS_WEIGHT,
    GILBERT, /* an object, which gilbert_spec_read() reads */
    QR,      /* and one for qr_spec_read() */
    SEARCH,
} Kind;

typedef struct {
    const char *name;
    size_t offset;
    Kind kind;
    Scope scope;
    const char *const *choices;
    double least;
    double most;
    bool zero_is_absent;
    const char *elsewhere; /* its name in scikit-learn, for advice */
} Parameter;

#define AT(member) .offset = offsetof(JobSpec, member)

static const Parameter PARAMETERS[] = {
    {"dataset", AT(dataset), .kind = TEXT},
    {"name", AT(name), .kind = TEXT},
    {"type", AT(job_type), CHOICE, .choices = JOB_TYPE_NAMES},
    {"solver", AT(solver), CHOICE, .choices = SOLVER_NAMES},
    {"gilbert", AT(gilbert), GILBERT, .scope = WITH_GILBERT},
    {"qr", AT(qr), QR, .scope = WITH_QR},
    {"kernel", AT(kernel.type), CHOICE, .choices = KERNEL_NAMES},
    {"c", AT(c), POSITIVE, WITH_C, .most = INFINITY, .elsewhere = "C"},
    {"nu", AT(nu), POSITIVE, WITH_NU, .most = 1},
    {"epsilon", AT(epsilon), REAL, WITH_EPSILON, .least = 0},
    {"gamma", AT(kernel.gamma), GAMMA, WITH_GAMMA, .choices = GAMMA_NAMES},
    {"degree", AT(kernel.degree), UNSIGNED, WITH_DEGREE, .least = 1, .most = 100},
    {"coef0", AT(kernel.coef0), REAL, WITH_COEF0, .least = -INFINITY},
    {"tolerance", AT(tolerance), POSITIVE, .most = INFINITY, .elsewhere = "tol"},
    {"shrinking", AT(shrinking), FLAG, .scope = WITH_SMO},
    {"class_weight", AT(class_weight), CLASS_WEIGHT, .scope = WITH_CLASSES},
    {"probability", AT(probability), .kind = FLAG},
    {"seed", AT(seed), INTEGER, .least = 0, .most = 0x1p53 - 1, .elsewhere = "random_state"},
    {"scale", AT(scale), CHOICE, .choices = SCALE_NAMES},
    {"folds", AT(folds), INTEGER, .least = 2, .most = 0x1p32, .zero_is_absent = true,
     .elsewhere = "cv"},
    {"search", AT(search), .kind = SEARCH},
    {"holdout", AT(holdout), POSITIVE, .most = 0.9, .zero_is_absent = true},
    {"test_dataset", AT(test_dataset), .kind = TEXT},
    {"metric", AT(metric), CHOICE, WITH_SCORE, .choices = METRIC_NAMES, .elsewhere = "scoring"},
    {"clusters", AT(clusters), INTEGER, WITH_CLUSTERS, .least = 1, .most = 65536,
     .elsewhere = "n_clusters"},
    {"init", AT(init), CHOICE, WITH_CLUSTERS, .choices = INIT_NAMES},
    {"restarts", AT(restarts), INTEGER, WITH_CLUSTERS, .least = 1, .most = JOB_MAX_FITS,
     .elsewhere = "n_init"},
    {"max_iterations", AT(max_iterations), INTEGER, WITH_CLUSTERS, .least = 1, .most = 1e9,
     .zero_is_absent = true},
    {"backend", AT(backend), CHOICE, .choices = BACKEND_NAMES},
    {"precision", AT(precision), CHOICE, .choices = PRECISION_NAMES},
    {"time_limit_s", AT(time_limit_s), POSITIVE, .most = INFINITY, .zero_is_absent = true},
    {"priority", AT(priority), INTEGER, .least = -1e6, .most = 1e6},
    {0},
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

bool job_find_choice(const char *const *choices, json_t *value, unsigned *found)
{
    for (unsigned i = 0; json_is_string(value) && choices[i]; i++) {
        if (g_ascii_strcasecmp(choices[i], json_string_value(value)) == 0) {
            *found = i;
            return true;
        }
    }
    return false;
}

static bool says_auto(json_t *value)
{
    return json_is_string(value) && g_ascii_strcasecmp(json_string_value(value), "auto") == 0;
}

static bool is_integer_in_range(const Parameter *parameter, json_t *value)
{
    double number = json_number_value(value);
    return json_is_number(value) && number == trunc(number) && number >= parameter->least &&
           number <= parameter->most;
}

/* Says whether the value is a good one. The field is of no use if it is not. */
static bool read_value(JobSpec *spec, const Parameter *parameter, json_t *value)
{
    void *field = (char *)spec + parameter->offset;
    double number = json_number_value(value);
    switch (parameter->kind) {
    case TEXT:
        *(char **)field = g_strdup(json_string_value(value));
        return json_string_length(value) && g_utf8_strlen(*(char **)field, -1) <= MAX_TEXT;
    case CHOICE:
        return job_find_choice(parameter->choices, value, field);
    case FLAG:
        *(bool *)field = json_is_true(value);
        return json_is_boolean(value);
    case INTEGER:
    case UNSIGNED:
        if (!is_integer_in_range(parameter, value))
            return false;
        if (parameter->kind == INTEGER)
            *(int64_t *)field = (int64_t)number;
        else
            *(unsigned *)field = (unsigned)number;
        return true;
    case REAL:
        *(double *)field = number;
        return json_is_number(value) && number >= parameter->least;
    case POSITIVE:
        *(double *)field = number;
        return number > 0 && number <= parameter->most;
    case GAMMA:
        *(double *)field = number;
        spec->gamma_rule = GAMMA_GIVEN;
        return number > 0 || job_find_choice(parameter->choices, value, &spec->gamma_rule);
    case GILBERT:
    case QR:
        return json_is_object(value);
    case CLASS_WEIGHT:
        *(json_t **)field = json_deep_copy(value);
        return json_is_object(value) || g_strcmp0(json_string_value(value), "balanced") == 0;
    case SEARCH:
        *(json_t **)field = json_deep_copy(value);
        return json_object_size(value) || says_auto(value);
    }
    return false;
}

/* NULL for one that is absent. */
static json_t *write_value(const JobSpec *spec, const Parameter *parameter)
{
    const void *field = (const char *)spec + parameter->offset;
    double number = 0;
    switch (parameter->kind) {
    case TEXT:
        return json_string(*(char *const *)field);
    case CHOICE:
        return json_string(parameter->choices[*(const unsigned *)field]);
    case FLAG:
        return json_boolean(*(const bool *)field);
    case GILBERT:
        return gilbert_spec_json(field);
    case QR:
        return qr_spec_json(field);
    case CLASS_WEIGHT:
    case SEARCH:
        return json_deep_copy(*(json_t *const *)field);
    case GAMMA:
        return spec->gamma_rule == GAMMA_GIVEN ? number_json(spec->kernel.gamma)
                                               : json_string(GAMMA_NAMES[spec->gamma_rule]);
    case INTEGER:
        number = *(const int64_t *)field;
        break;
    case UNSIGNED:
        number = *(const unsigned *)field;
        break;
    case REAL:
    case POSITIVE:
        number = *(const double *)field;
        break;
    }
    return number == 0 && parameter->zero_is_absent ? NULL : number_json(number);
}

static char *describe_good_values(const Parameter *parameter)
{
    switch (parameter->kind) {
    case TEXT:
        return g_strdup_printf("text of 1 to %d characters", MAX_TEXT);
    case CHOICE: {
        g_autofree char *choices = g_strjoinv(", ", (char **)parameter->choices);
        return g_strdup_printf("one of: %s", choices);
    }
    case FLAG:
        return g_strdup("true or false");
    case INTEGER:
    case UNSIGNED:
        return g_strdup_printf("a whole number from %.0f to %.0f", parameter->least,
                               parameter->most);
    case REAL:
        return isinf(parameter->least) ? g_strdup("a number")
                                       : g_strdup_printf("a number, %g or more", parameter->least);
    case POSITIVE:
        return isinf(parameter->most)
                   ? g_strdup("a number above 0")
                   : g_strdup_printf("a number above 0 and at most %g", parameter->most);
    case GAMMA:
        return g_strdup("a number above 0, \"scale\" or \"auto\"");
    case GILBERT:
        return g_strdup("an object with steps, stop or bits");
    case SEARCH:
        return g_strdup("\"auto\", or an object from c, gamma, nu or epsilon to a list");
    case QR:
        return g_strdup("an object with rank, method, landmarks or processes");
    case CLASS_WEIGHT:
        break;
    }
    return g_strdup("\"balanced\", or an object from label to weight");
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

static const Parameter *find_parameter(const char *name)
{
    const Parameter *parameter = PARAMETERS;
    while (parameter->name && !g_str_equal(parameter->name, name))
        parameter++;
    return parameter->name ? parameter : NULL;
}

static bool read_member(JobSpec *spec, const char *key, json_t *value, Fault *fault)
{
    const Parameter *parameter = find_parameter(key);
    if (!parameter)
        return refuse_unknown(key, fault);
    if (json_is_null(value) || read_value(spec, parameter, value))
        return true;
    g_autofree char *good = describe_good_values(parameter);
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
                              SCOPE_TEXT[parameter->scope]);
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
    const Parameter *parameter = find_parameter(name);
    if (!in_scope(spec, parameter->scope))
        return job_refuse(fault, "unused_parameter", "search", name,
                          "\"%s\" would have no effect: it applies only to %s", name,
                          SCOPE_TEXT[parameter->scope]);
    if (job_is_given(json, name))
        return job_refuse(fault, "unused_parameter", name, NULL,
                          "\"%s\" would have no effect: it is also searched", name);

    json_t *list = json_object_get(spec->search, name), *value;
    bool good = says_auto(list) || json_array_size(list);
    JobSpec scratch = *spec;
    size_t i;
    json_array_foreach (list, i, value)
        good = good && json_is_number(value) && read_value(&scratch, parameter, value);
    return good ||
           job_refuse(fault, "invalid_parameter", "search", name,
                      "the search for %s must be \"auto\", or a list of numbers that %s may be",
                      name, name);
}

/* "auto" stands for the parameters that apply and are not given. nu_svr's nu is left alone. */
static bool read_search(JobSpec *spec, json_t *json, Fault *fault)
{
    if (says_auto(spec->search)) {
        json_decref(spec->search);
        spec->search = json_object();
        for (const char *const *name = AXIS_NAMES; *name; name++)
            if (in_scope(spec, find_parameter(*name)->scope) && !job_is_given(json, *name) &&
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
    if (regression != (spec->metric >= METRIC_MSE))
        return job_refuse(
            fault, code, "metric", NULL, "the metric of %s must be %s", SVM_TYPE_NAMES[spec->type],
            regression ? "mse, mae or r2" : "accuracy, balanced_accuracy, f1 or roc_auc");
    if (spec->holdout > 0 && spec->test_dataset)
        return job_refuse(fault, code, "holdout", NULL, "give either holdout or test_dataset");
    if (spec->probability && spec->type == SVM_ONE_CLASS)
        return job_refuse(fault, code, "probability", NULL, "one_class has no probabilities");
    if (spec->kernel.type != ACCEL_PRECOMPUTED)
        return true;
    if (spec->scale != SCALE_AUTO && spec->scale != SCALE_NONE)
        return job_refuse(fault, code, "scale", NULL, "a precomputed kernel cannot be scaled");
    if (spec->backend != BACKEND_AUTO && spec->backend != BACKEND_CPU)
        return job_refuse(fault, code, "backend", NULL, "only the CPU takes a precomputed kernel");
    return true;
}

static bool read_spec(JobSpec *spec, json_t *json, Fault *fault)
{
    if (!json_is_object(json))
        return fault_set(fault, FAULT_INVALID, "invalid_parameter", "a job must be a JSON object");
    const char *key;
    json_t *value;
    json_object_foreach (json, key, value)
        if (!read_member(spec, key, value, fault))
            return false;
    if (!spec->dataset)
        return job_refuse(fault, "missing_parameter", "dataset", NULL, "a job needs a \"dataset\"");
    if (job_is_analysis(spec))
        return analysis_spec_read(spec, json, fault);
    spec->type = (SvmType)spec->job_type;
    if (!job_is_given(json, "metric") && svm_is_regression(spec->type))
        spec->metric = METRIC_MSE;
    return check_scopes(spec, json, fault) && check_class_weights(spec->class_weight, fault) &&
           read_search(spec, json, fault) && check_combinations(spec, fault) &&
           (spec->solver != SOLVER_QR || qr_spec_read(spec, json, fault)) &&
           (spec->solver != SOLVER_GILBERT || gilbert_spec_read(spec, json, fault));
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
    json_decref(spec->class_weight);
    json_decref(spec->search);
    g_free(spec);
}

json_t *job_spec_json(const JobSpec *spec)
{
    json_t *json = json_object();
    for (const Parameter *parameter = PARAMETERS; parameter->name; parameter++) {
        bool applies = job_is_analysis(spec) ? analysis_takes(spec->job_type, parameter->name)
                                             : in_scope(spec, parameter->scope);
        json_t *value = applies ? write_value(spec, parameter) : NULL;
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
        read_value(&point, find_parameter(name), value);
    return point;
}

size_t job_spec_fits(const JobSpec *spec, size_t rows)
{
    size_t validations = 1 + (spec->search ? grid_size(spec) : 0);
    return 1 + validations * spec->folds +
           (spec->probability ? MIN(rows, JOB_CALIBRATION_FOLDS) : 0);
}
