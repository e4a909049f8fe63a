#include "cli/job_options.h"

#include <string.h>

#include "core/data/number.h"
#include "core/model/labels.h"
#include "core/wire/values.h"

typedef struct {
    const char *key; /* in the job */
    const char *option;
    char letter;
    const char *value; /* as --help shows it; NULL for a flag, which "no-" turns false */
    const char *help;
} Parameter;

static const Parameter PARAMETERS[] = {
    {"type", "type", 0, "TYPE", "c_svc (default), nu_svc, one_class, epsilon_svr or nu_svr"},
    {"kernel", "kernel", 'k', "KERNEL", "rbf (default), linear, poly, sigmoid or precomputed"},
    {"c", "c", 'c', "COST", "The cost of an error (1)"},
    {"gamma", "gamma", 'g', "GAMMA", "A number, scale (default) or auto"},
    {"degree", "degree", 0, "N", "Of the poly kernel (3)"},
    {"coef0", "coef0", 0, "NUMBER", "Of the poly and sigmoid kernels (0)"},
    {"nu", "nu", 0, "NU", "For nu_svc, one_class and nu_svr (0.5)"},
    {"epsilon", "epsilon", 0, "WIDTH", "Errors that epsilon_svr ignores (0.1)"},
    {"tolerance", "tolerance", 0, "GAP", "When to stop (0.001)"},
    {"shrinking", "no-shrinking", 0, NULL, "Keep every row active"},
    {"class_weight", "class-weight", 'w', "LABEL=WEIGHT", "Once for each class; or balanced"},
    {"probability", "probability", 0, NULL, "Fit probabilities too"},
    {"scale", "scale", 0, "METHOD", "auto (default), none, standard or minmax"},
    {"folds", "folds", 'v', "N", "Cross-validate too"},
    {"metric", "metric", 0, "METRIC", "accuracy, balanced_accuracy, mse, mae or r2"},
    {"seed", "seed", 0, "N", "For the folds"},
    {"backend", "backend", 0, "BACKEND", "auto (default), cpu, xrt, cuda or opencl"},
    {"precision", "precision", 0, "PRECISION", "auto (default), float32 or float64"},
    {"time_limit_s", "time-limit", 0, "SECONDS", "Fail if it takes longer"},
    {"priority", "priority", 0, "N", "Higher runs first (0)"},
    {"name", "name", 0, "NAME", "For the job and its model"},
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

/* A label may hold "=", and a weight may not. */
static json_t *with_class_weight(json_t *so_far, const char *text)
{
    const char *equals = strrchr(text, '=');
    if (!equals)
        return json_lenient_string(text);
    json_t *weights = json_is_object(so_far) ? json_incref(so_far) : json_object();
    g_autofree char *label = g_utf8_make_valid(text, equals - text);
    json_object_set_new(weights, label, number_or_string(equals + 1));
    return weights;
}

static gboolean set_parameter(const char *given, const char *text, void *spec, GError **error)
{
    const Parameter *parameter = find_parameter(given);
    json_t *so_far = json_object_get(spec, parameter->key), *value;
    if (!parameter->value)
        value = json_boolean(!g_str_has_prefix(parameter->option, "no-"));
    else if (g_str_equal(parameter->key, "name"))
        value = json_lenient_string(text);
    else if (g_str_equal(parameter->key, "class_weight"))
        value = with_class_weight(so_far, text);
    else
        value = number_or_string(text);

    bool clashes = so_far && json_is_object(so_far) != json_is_object(value);
    if (clashes)
        g_set_error(error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
                    "%s takes either balanced or weights, not both", given);
    json_object_set_new(spec, parameter->key, value);
    return !clashes;
}

GOptionGroup *job_options(json_t *spec)
{
    GOptionEntry entries[G_N_ELEMENTS(PARAMETERS) + 1] = {0};
    for (size_t p = 0; p < G_N_ELEMENTS(PARAMETERS); p++) {
        const Parameter *parameter = &PARAMETERS[p];
        entries[p] = (GOptionEntry){
            .long_name = parameter->option,
            .short_name = parameter->letter,
            .flags = parameter->value ? G_OPTION_FLAG_FILENAME : G_OPTION_FLAG_NO_ARG,
            .arg = G_OPTION_ARG_CALLBACK,
            .arg_data = set_parameter,
            .description = parameter->help,
            .arg_description = parameter->value,
        };
    }
    GOptionGroup *group = g_option_group_new(NULL, NULL, NULL, spec, NULL);
    g_option_group_add_entries(group, entries);
    return group;
}
