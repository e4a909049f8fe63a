#include "cli/job_options.h"

#include <string.h>

#include "cli/arguments.h"
#include "core/data/number.h"
#include "core/job/types/analysis.h"
#include "core/model/labels.h"
#include "core/wire/values.h"

typedef struct {
    const char *key; /* in the job; NULL if the value names it */
    const char *option;
    char letter;
    const char *value; /* as --help shows it; NULL for a flag, which "no-" turns false */
    const char *help;
} Parameter;

static const Parameter PARAMETERS[] = {
    {"type", "type", 0, "TYPE", "auto (default), c_svc, nu_svc, one_class, epsilon_svr or nu_svr"},
    {"solver", "solver", 0, "SOLVER", "smo (default), gilbert or qr"},
    {"kernel", "kernel", 'k', "KERNEL", "rbf (default), linear, poly, sigmoid or precomputed"},
    {"c", "c", 'c', "COST", "The cost of an error (1, or the target's deviation)"},
    {"gamma", "gamma", 'g', "GAMMA", "A number, scale (default) or auto"},
    {"degree", "degree", 0, "N", "Of the poly kernel (3)"},
    {"coef0", "coef0", 0, "NUMBER", "Of the poly and sigmoid kernels (0)"},
    {"nu", "nu", 0, "NU", "For nu_svc, one_class and nu_svr (0.5; for one_class, 0.05)"},
    {"epsilon", "epsilon", 0, "WIDTH",
     "Errors that epsilon_svr ignores (a tenth of the target's deviation)"},
    {"tolerance", "tolerance", 0, "GAP",
     "When to stop (0.001, times a target's deviation; for kmeans, 1e-6)"},
    {"shrinking", "no-shrinking", 0, NULL, "Keep every row active"},
    {"class_weight", "class-weight", 'w', "LABEL=WEIGHT", "Once for each class; or balanced"},
    {"positive", "positive", 0, "LABEL",
     "Of two classes, the one to detect (1, true, yes or the rarer)"},
    {"conventions", "conventions", 0, "WHOSE",
     "svmpool (default), or libsvm for its class order and defaults"},
    {"probability", "probability", 0, NULL, "Fit probabilities too"},
    {"scale", "scale", 0, "METHOD", "auto (default), none, standard or minmax"},
    {"folds", "folds", 'v', "N", "Cross-validate too"},
    {"holdout", "holdout", 0, "SHARE", "Keep this share of the rows aside, to score on"},
    {"search", "search", 's', "NAME=VALUE,...", "Try these c, gamma, nu or epsilon; or auto"},
    {"metric", "metric", 0, "METRIC", "accuracy, balanced_accuracy, f1, roc_auc, mse, mae or r2"},
    {"seed", "seed", 0, "N", "For the folds, or the first centres"},
    {"clusters", "clusters", 0, "N", "For kmeans: how many (8)"},
    {"init", "init", 0, "METHOD", "For kmeans: kmeans++ (default) or forgy"},
    {"restarts", "restarts", 0, "N", "For kmeans: keep the best of so many starts (10)"},
    {"max_iterations", "max-iterations", 0, "N", "For kmeans: stop each start after so many"},
    {"backend", "backend", 0, "BACKEND", "auto (default), cpu, xrt, cuda or opencl"},
    {"precision", "precision", 0, "PRECISION", "auto (default), float32 or float64"},
    {"time_limit_s", "time-limit", 0, "SECONDS", "Fail if it takes longer"},
    {"priority", "priority", 0, "N", "Higher runs first (0)"},
    {"name", "name", 0, "NAME", "For the job and its model"},
    {NULL, "set", 0, "NAME=VALUE", "Any other parameter, as in gilbert.bits=8"},
};

/* `given` is "-c" or "--gamma". */
static const Parameter *find_parameter(const char *given)
{
    const Parameter *parameter = PARAMETERS;
    while (given[1] == '-' ? !g_str_equal(given + 2, parameter->option)
                           : given[1] != parameter->letter)
        parameter++;
    return parameter;
}

static json_t *number_or_string(const char *text)
{
    double number;
    bool numeric = number_parse(text, text + strlen(text), &number);
    return numeric ? number_json(number) : json_lenient_string(text);
}

static json_t *list_of(const char *text)
{
    if (g_str_equal(text, "auto"))
        return json_string(text);
    json_t *list = json_array();
    g_auto(GStrv) items = g_strsplit(text, ",", -1);
    for (char **item = items; *item; item++)
        json_array_append_new(list, number_or_string(g_strstrip(*item)));
    return list;
}

/* Adds "NAME=VALUE" to an object. The name may hold "=". Any other text is a word, such as "auto".
 */
static json_t *with_member(json_t *so_far, const char *text, json_t *(*read_value)(const char *))
{
    const char *equals = strrchr(text, '=');
    if (!equals)
        return json_lenient_string(text);
    json_t *object = json_is_object(so_far) ? json_incref(so_far) : json_object();
    g_autofree char *name = g_utf8_make_valid(text, equals - text);
    json_object_set_new(object, name, read_value(equals + 1));
    return object;
}

static json_t *any_value(const char *text)
{
    json_t *value = json_loads(text, JSON_DECODE_ANY, NULL);
    return value ? value : number_or_string(text);
}

static gboolean set_any(const char *text, json_t *spec, GError **error)
{
    const char *equals = strchr(text, '=');
    if (!equals) {
        g_set_error(error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE, "--set takes NAME=VALUE");
        return false;
    }
    size_t length = strcspn(text, ".=");
    g_autofree char *key = g_utf8_make_valid(text, length);
    const char *rest = text + length + 1;
    json_object_set_new(spec, key,
                        text + length == equals
                            ? any_value(rest)
                            : with_member(json_object_get(spec, key), rest, any_value));
    return true;
}

static gboolean set_parameter(const char *given, const char *text, void *spec, GError **error)
{
    const Parameter *parameter = find_parameter(given);
    if (!parameter->key)
        return set_any(text, spec, error);
    json_t *so_far = json_object_get(spec, parameter->key), *value;
    if (!parameter->value)
        value = json_boolean(!g_str_has_prefix(parameter->option, "no-"));
    else if (g_str_equal(parameter->key, "name") || g_str_equal(parameter->key, "positive"))
        value = json_lenient_string(text);
    else if (g_str_equal(parameter->key, "class_weight"))
        value = with_member(so_far, text, number_or_string);
    else if (g_str_equal(parameter->key, "search"))
        value = with_member(so_far, text, list_of);
    else
        value = number_or_string(text);

    bool clashes = so_far && json_is_object(so_far) != json_is_object(value);
    if (clashes)
        g_set_error(error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
                    "%s takes either a word or NAME=VALUE, not both", given);
    json_object_set_new(spec, parameter->key, value);
    return !clashes;
}

static bool is_offered(const Parameter *parameter, json_t *spec)
{
    JobType type;
    if (!job_find_choice(JOB_TYPE_NAMES, json_object_get(spec, "type"), &type))
        return true;
    return parameter->key && !g_str_equal(parameter->key, "type") &&
           analysis_takes(type, parameter->key);
}

GOptionGroup *job_options(json_t *spec)
{
    GOptionEntry entries[G_N_ELEMENTS(PARAMETERS) + 1] = {0};
    for (size_t p = 0, e = 0; p < G_N_ELEMENTS(PARAMETERS); p++) {
        const Parameter *parameter = &PARAMETERS[p];
        if (is_offered(parameter, spec))
            entries[e++] = callback_option(parameter->option, parameter->letter, parameter->value,
                                           parameter->help, set_parameter);
    }
    GOptionGroup *group = g_option_group_new(NULL, NULL, NULL, spec, NULL);
    g_option_group_add_entries(group, entries);
    return group;
}
