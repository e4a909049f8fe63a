/* The kinds of value that a parameter can have. */
#include <string.h>

#include "core/job/parameters.h"
#include "core/job/refusal.h"

#define MAX_TEXT 256 /* characters */
#define MAX_CLASS_WEIGHT 1e12

#define FIELD(type) (*(type *)((char *)spec + parameter->offset))

/* Says what the parameter must be. */
G_GNUC_PRINTF(3, 4)
static bool refuse(const Parameter *parameter, Fault *fault, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *good = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_auto(GStrv) path = g_strsplit(parameter->name, ".", 2);
    return job_refuse(fault, ERR_INVALID_PARAMETER, path[0], path[1], "\"%s\" must be %s",
                      path[1] ? path[1] : path[0], good);
}

bool value_is_word(const json_t *value, const char *word)
{
    return json_is_string(value) && g_ascii_strcasecmp(json_string_value(value), word) == 0;
}

/* A number without a default is absent while it is 0. */
static json_t *write_number(const Parameter *parameter, double number)
{
    return number == 0 && !parameter->fallback ? NULL : number_json(number);
}

static bool read_text(JobSpec *spec, const Parameter *parameter, json_t *value, Fault *fault)
{
    g_free(FIELD(char *));
    FIELD(char *) = g_strdup(json_string_value(value));
    return (json_string_length(value) && g_utf8_strlen(FIELD(char *), -1) <= MAX_TEXT) ||
           refuse(parameter, fault, "text of 1 to %d characters", MAX_TEXT);
}

static json_t *write_text(const JobSpec *spec, const Parameter *parameter)
{
    return json_string(FIELD(char *));
}

static bool find_choice(const Parameter *parameter, json_t *value, unsigned *found)
{
    for (unsigned c = 0; parameter_choice(parameter, c); c++) {
        if (value_is_word(value, parameter_choice(parameter, c))) {
            *found = c;
            return true;
        }
    }
    return false;
}

static bool read_choice(JobSpec *spec, const Parameter *parameter, json_t *value, Fault *fault)
{
    if (find_choice(parameter, value, &FIELD(unsigned)))
        return true;
    g_autoptr(GString) choices = g_string_new(NULL);
    for (size_t c = 0; parameter_choice(parameter, c); c++)
        g_string_append_printf(choices, "%s%s", c ? ", " : "", parameter_choice(parameter, c));
    return refuse(parameter, fault, "one of: %s", choices->str);
}

static json_t *write_choice(const JobSpec *spec, const Parameter *parameter)
{
    return json_string(parameter_choice(parameter, FIELD(unsigned)));
}

static bool read_flag(JobSpec *spec, const Parameter *parameter, json_t *value, Fault *fault)
{
    FIELD(bool) = json_is_true(value);
    return json_is_boolean(value) || refuse(parameter, fault, "true or false");
}

static json_t *write_flag(const JobSpec *spec, const Parameter *parameter)
{
    return json_boolean(FIELD(bool));
}

static bool read_whole(JobSpec *spec, const Parameter *parameter, json_t *value, Fault *fault)
{
    double number = json_number_value(value);
    if (!json_is_number(value) || number != trunc(number) || number < parameter->least ||
        number > parameter->most)
        return refuse(parameter, fault, "a whole number from %.0f to %.0f", parameter->least,
                      parameter->most);
    if (parameter->kind == &UNSIGNED)
        FIELD(unsigned) = (unsigned)number;
    else
        FIELD(int64_t) = (int64_t)number;
    return true;
}

static json_t *write_whole(const JobSpec *spec, const Parameter *parameter)
{
    return write_number(parameter, parameter->kind == &UNSIGNED ? FIELD(unsigned) : FIELD(int64_t));
}

static bool read_real(JobSpec *spec, const Parameter *parameter, json_t *value, Fault *fault)
{
    FIELD(double) = json_number_value(value);
    return (json_is_number(value) && FIELD(double) >= parameter->least) ||
           refuse(parameter, fault, isinf(parameter->least) ? "a number" : "a number, %g or more",
                  parameter->least);
}

static bool read_positive(JobSpec *spec, const Parameter *parameter, json_t *value, Fault *fault)
{
    FIELD(double) = json_number_value(value);
    return (FIELD(double) > 0 && FIELD(double) <= parameter->most) ||
           refuse(parameter, fault,
                  isinf(parameter->most) ? "a number above 0" : "a number above 0 and at most %g",
                  parameter->most);
}

static json_t *write_real(const JobSpec *spec, const Parameter *parameter)
{
    return write_number(parameter, FIELD(double));
}

static bool read_gamma(JobSpec *spec, const Parameter *parameter, json_t *value, Fault *fault)
{
    FIELD(double) = json_number_value(value);
    spec->gamma_rule = GAMMA_GIVEN;
    return FIELD(double) > 0 || find_choice(parameter, value, &spec->gamma_rule) ||
           refuse(parameter, fault, "a number above 0, \"scale\" or \"auto\"");
}

static json_t *write_gamma(const JobSpec *spec, const Parameter *parameter)
{
    return spec->gamma_rule == GAMMA_GIVEN
               ? number_json(FIELD(double))
               : json_string(parameter_choice(parameter, spec->gamma_rule));
}

static bool read_threshold(JobSpec *spec, const Parameter *parameter, json_t *value, Fault *fault)
{
    bool automatic = find_choice(parameter, value, &(unsigned){0});
    double number = json_number_value(value);
    FIELD(Threshold) = (Threshold){automatic ? THRESHOLD_AUTO : THRESHOLD_GIVEN, number};
    return automatic || json_is_number(value) || refuse(parameter, fault, "a number, or \"auto\"");
}

static json_t *write_threshold(const JobSpec *spec, const Parameter *parameter)
{
    Threshold threshold = FIELD(Threshold);
    if (threshold.rule == THRESHOLD_AUTO)
        return json_string(parameter_choice(parameter, 0));
    return threshold.rule ? number_json(threshold.value) : NULL;
}

/* JSON's true is the label 1 in a matrix, and text in a table. */
static bool read_label(JobSpec *spec, const Parameter *parameter, json_t *value, Fault *fault)
{
    double number = json_is_number(value) ? json_number_value(value) : json_is_true(value);
    FIELD(GivenLabel) = json_is_string(value)
                            ? (GivenLabel){g_strdup(json_string_value(value)), NAN}
                            : (GivenLabel){json_dumps(value, JSON_ENCODE_ANY), number};
    return (!json_is_array(value) && !json_is_object(value)) ||
           refuse(parameter, fault, "the label of a class");
}

static json_t *write_label(const JobSpec *spec, const Parameter *parameter)
{
    GivenLabel label = FIELD(GivenLabel);
    return !label.text || isnan(label.number) ? json_string(label.text) : number_json(label.number);
}

static bool read_weights(JobSpec *spec, const Parameter *parameter, json_t *value, Fault *fault)
{
    ClassWeights *weights = &FIELD(ClassWeights);
    weights->balanced = g_strcmp0(json_string_value(value), "balanced") == 0;
    weights->label = g_new0(char *, json_object_size(value) + 1);
    weights->weight = g_new(double, json_object_size(value));
    const char *label;
    json_t *member;
    json_object_foreach (value, label, member) {
        double weight = weights->weight[weights->count] = json_number_value(member);
        weights->label[weights->count++] = g_strdup(label);
        if (!json_is_number(member) || weight < 0 || weight > MAX_CLASS_WEIGHT)
            return job_refuse(fault, ERR_INVALID_PARAMETER, parameter->name, label,
                              "a class's weight must be a number from 0 to %g", MAX_CLASS_WEIGHT);
    }
    return weights->balanced || json_is_object(value) ||
           refuse(parameter, fault, "\"balanced\", or an object from label to weight");
}

static json_t *write_weights(const JobSpec *spec, const Parameter *parameter)
{
    const ClassWeights *weights = &FIELD(ClassWeights);
    if (weights->balanced || !weights->label)
        return weights->balanced ? json_string("balanced") : NULL;
    json_t *object = json_object();
    for (size_t c = 0; c < weights->count; c++)
        json_object_set_new(object, weights->label[c], number_json(weights->weight[c]));
    return object;
}

/* Each value must be one that the parameter itself could have. */
static bool read_axis(GridAxis *axis, const char *name, json_t *list, Fault *fault)
{
    const Parameter *parameter = parameter_find(name);
    *axis = (GridAxis){true, json_array_size(list), g_new(double, json_array_size(list))};
    bool good = axis->count || value_is_word(list, "auto");
    for (size_t i = 0; good && i < axis->count; i++) {
        json_t *value = json_array_get(list, i);
        axis->values[i] = json_number_value(value);
        good =
            json_is_number(value) && parameter->kind->read(&(JobSpec){0}, parameter, value, fault);
    }
    return good ||
           job_refuse(fault, ERR_INVALID_PARAMETER, "search", name,
                      "the search for %s must be \"auto\", or a list of numbers that %s may be",
                      name, name);
}

static bool read_grid(JobSpec *spec, const Parameter *parameter, json_t *value, Fault *fault)
{
    Grid *grid = &FIELD(Grid);
    *grid = (Grid){
        .wanted = true, .automatic = value_is_word(value, "auto"), .of_variant = grid->of_variant};
    const char *name;
    json_t *list;
    json_object_foreach (value, name, list) {
        Axis axis = 0;
        while (axis < AXIS_COUNT && !g_str_equal(AXIS_NAMES[axis], name))
            axis++;
        if (axis == AXIS_COUNT)
            return job_refuse(fault, ERR_UNKNOWN_PARAMETER, parameter->name, name,
                              "a search is over c, gamma, nu, epsilon, kernel, target and "
                              "class_weight, not \"%s\"",
                              name);
        if (!read_axis(&grid->axis[axis], name, list, fault))
            return false;
    }
    return grid->automatic || json_object_size(value) ||
           (grid->of_variant && json_is_object(value)) ||
           refuse(parameter, fault,
                  "\"auto\", or an object from each searched parameter to a list");
}

static json_t *write_grid(const JobSpec *spec, const Parameter *parameter)
{
    const Grid *grid = &FIELD(Grid);
    json_t *object = grid->wanted ? json_object() : NULL;
    for (Axis a = 0; a < AXIS_COUNT; a++) {
        const GridAxis *axis = &grid->axis[a];
        if (!axis->searched)
            continue;
        json_t *list = axis->count ? json_array() : json_string("auto");
        for (size_t i = 0; i < axis->count; i++)
            json_array_append_new(list, number_json(axis->values[i]));
        json_object_set_new(object, AXIS_NAMES[a], list);
    }
    return object;
}

static bool read_options(JobSpec *spec, const Parameter *parameter, json_t *value, Fault *fault)
{
    return json_is_object(value) ? parameters_read(spec, parameter, value, fault)
                                 : refuse(parameter, fault, "an object");
}

static json_t *write_options(const JobSpec *spec, const Parameter *parameter)
{
    json_auto_t *members = parameters_write(spec, parameter);
    return json_object_size(members) ? json_incref(members) : NULL;
}

const ValueKind TEXT = {"text", "TEXT", read_text, write_text};
const ValueKind CHOICE = {"choice", "WORD", read_choice, write_choice};
const ValueKind FLAG = {"flag", NULL, read_flag, write_flag};
const ValueKind INTEGER = {"integer", "N", read_whole, write_whole};
const ValueKind UNSIGNED = {"integer", "N", read_whole, write_whole};
const ValueKind REAL = {"number", "NUMBER", read_real, write_real};
const ValueKind POSITIVE = {"number", "NUMBER", read_positive, write_real};
const ValueKind GAMMA = {"number", "NUMBER", read_gamma, write_gamma};
const ValueKind THRESHOLD = {"number", "NUMBER", read_threshold, write_threshold};
const ValueKind LABEL = {"label", "LABEL", read_label, write_label};
const ValueKind CLASS_WEIGHTS = {"weights", "LABEL=WEIGHT", read_weights, write_weights};
const ValueKind GRID = {"grid", "NAME=VALUE,...", read_grid, write_grid};
const ValueKind OPTIONS = {"object", "JSON", read_options, write_options};
