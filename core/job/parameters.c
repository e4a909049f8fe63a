#include "core/job/parameters.h"

#include <math.h>

#include "core/job/solvers/gilbert.h"
#include "core/job/solvers/qr/settings.h"
#include "core/model/model.h"

#define MAX_TEXT 256 /* characters */

const char *const JOB_TYPE_NAMES[] = {"c_svc",   "nu_svc", "one_class", "epsilon_svr",
                                      "nu_svr",  "kmeans", "profile",   "graph",
                                      "predict", "auto",   NULL};
const char *const BACKEND_NAMES[] = {"auto", "cpu", "xrt", "cuda", "opencl", NULL};
static const char *const CONVENTION_NAMES[] = {"svmpool", "libsvm", NULL};
static const char *const SOLVER_NAMES[] = {"smo", "gilbert", "qr", NULL};
static const char *const PRECISION_NAMES[] = {"auto", "float32", "float64", NULL};
static const char *const GAMMA_NAMES[] = {"scale", "auto", NULL};
static const char *const INIT_NAMES[] = {"kmeans++", "forgy", NULL};

static const char *const SCOPE_TEXT[] = {
    [WITH_C] = "the types c_svc, epsilon_svr and nu_svr",
    [WITH_NU] = "the types nu_svc, one_class and nu_svr",
    [WITH_EPSILON] = "the type epsilon_svr",
    [WITH_CLASSES] = "the types c_svc and nu_svc",
    [WITH_CLUSTERS] = "the type kmeans",
    [WITH_MODEL] = "the type predict",
    [WITH_GAMMA] = "the kernels rbf, poly and sigmoid",
    [WITH_DEGREE] = "the kernel poly",
    [WITH_COEF0] = "the kernels poly and sigmoid",
    [WITH_SMO] = "the solver smo",
    [WITH_GILBERT] = "the solver gilbert",
    [WITH_QR] = "the solver qr",
    [WITH_SCORE] = "a job with folds, search, holdout or test_dataset",
};

const char *scope_text(Scope scope)
{
    return SCOPE_TEXT[scope];
}

bool in_scope(const JobSpec *spec, Scope scope)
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
    case WITH_MODEL:
        return spec->job_type == JOB_PREDICT;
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

#define AT(member) .offset = offsetof(JobSpec, member)

const Parameter PARAMETERS[] = {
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
    {"positive", AT(positive), LABEL, WITH_CLASSES, .elsewhere = "pos_label"},
    {"conventions", AT(conventions), CHOICE, .choices = CONVENTION_NAMES},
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
    {"model", AT(model), TEXT, .scope = WITH_MODEL},
    {"probabilities", AT(probabilities), FLAG, .scope = WITH_MODEL},
    {"decision_values", AT(decision_values), FLAG, .scope = WITH_MODEL},
    {"backend", AT(backend), CHOICE, .choices = BACKEND_NAMES},
    {"precision", AT(precision), CHOICE, .choices = PRECISION_NAMES},
    {"time_limit_s", AT(time_limit_s), POSITIVE, .most = INFINITY, .zero_is_absent = true},
    {"priority", AT(priority), INTEGER, .least = -1e6, .most = 1e6},
    {0},
};

const Parameter *parameter_find(const char *name)
{
    const Parameter *parameter = PARAMETERS;
    while (parameter->name && !g_str_equal(parameter->name, name))
        parameter++;
    return parameter->name ? parameter : NULL;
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

bool says_auto(json_t *value)
{
    return json_is_string(value) && g_ascii_strcasecmp(json_string_value(value), "auto") == 0;
}

static bool is_integer_in_range(const Parameter *parameter, json_t *value)
{
    double number = json_number_value(value);
    return json_is_number(value) && number == trunc(number) && number >= parameter->least &&
           number <= parameter->most;
}

bool parameter_read(JobSpec *spec, const Parameter *parameter, json_t *value)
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
    case LABEL:
        *(json_t **)field = json_deep_copy(value);
        return json_is_string(value) || json_is_number(value) || json_is_boolean(value);
    case SEARCH:
        *(json_t **)field = json_deep_copy(value);
        return json_object_size(value) || says_auto(value);
    }
    return false;
}

json_t *parameter_json(const JobSpec *spec, const Parameter *parameter)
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
        return qr_spec_json(spec);
    case CLASS_WEIGHT:
    case LABEL:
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

char *parameter_good_values(const Parameter *parameter)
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
    case LABEL:
        return g_strdup("the label of a class");
    case GILBERT:
        return g_strdup("an object with steps, stop or bits");
    case SEARCH:
        return g_strdup("\"auto\", or an object from c, gamma, nu or epsilon to a list");
    case QR:
        return g_strdup("an object with rank, method, landmarks, centres or processes");
    case CLASS_WEIGHT:
        break;
    }
    return g_strdup("\"balanced\", or an object from label to weight");
}
