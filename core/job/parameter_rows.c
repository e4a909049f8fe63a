/* What follows from the rows of PARAMETERS. */
#include <string.h>

#include "core/job/job_type.h"
#include "core/job/parameters.h"
#include "core/job/refusal.h"

const Parameter *parameter_find(const char *name)
{
    const Parameter *parameter = PARAMETERS;
    while (parameter->name && !g_str_equal(parameter->name, name))
        parameter++;
    return parameter->name ? parameter : NULL;
}

const char *parameter_choice(const Parameter *parameter, size_t index)
{
    const char *rows = parameter->choices.rows;
    return rows ? *(const char *const *)(rows + index * parameter->choices.row_size) : NULL;
}

json_t *parameter_default(const Parameter *parameter)
{
    json_t *value =
        json_loads(parameter->fallback ? parameter->fallback : "null", JSON_DECODE_ANY, NULL);
    return value ? value : json_string(parameter->fallback);
}

static bool is_among(const char *names, const char *name)
{
    size_t length = strlen(name);
    for (const char *at = names; at && (at = strstr(at, name)); at++)
        if ((at == names || at[-1] == ' ') && (at[length] == ' ' || !at[length]))
            return true;
    return !names;
}

bool parameter_is_for_type(const Parameter *parameter, const char *type)
{
    return is_among(parameter->types, type);
}

/* With spaces between them, for g_free(); NULL for all. */
static char *kernels_of(const Parameter *parameter)
{
    if (!parameter->kernels)
        return NULL;
    GString *names = g_string_new(NULL);
    for (AccelKernelType kernel = 0; kernel < KERNEL_FUNCTION_COUNT; kernel++)
        if (kernel_takes(kernel, parameter->kernels))
            g_string_append_printf(names, " %s", KERNEL_FUNCTIONS[kernel].name);
    return g_strchug(g_string_free(names, false));
}

/* "a b c" as "a, b and c". */
static char *in_words(const char *names)
{
    GString *words = g_string_new(names);
    g_string_replace(words, " ", ", ", 0);
    const char *last = strrchr(words->str, ',');
    if (last)
        g_string_insert(g_string_overwrite(words, last - words->str, " "), last - words->str + 1,
                        "and");
    return g_string_free(words, false);
}

static char *name_them(const char *noun, const char *names)
{
    g_autofree char *words = in_words(names);
    return g_strdup_printf("the %s%s %s", noun, strchr(names, ' ') ? "s" : "", words);
}

char *parameter_applies_only_to(const Parameter *parameter, const JobSpec *spec)
{
    if (!is_among(parameter->types, job_type_name(spec)))
        return name_them("type", parameter->types);
    if (!is_among(parameter->solvers, SOLVERS[spec->solver].name))
        return name_them("solver", parameter->solvers);
    if (parameter->kernels && !kernel_takes(spec->kernel.type, parameter->kernels)) {
        g_autofree char *kernels = kernels_of(parameter);
        return name_them("kernel", kernels);
    }
    if (parameter->needs_warm_start && !spec->warm_start)
        return g_strdup("a job with warm_start");
    bool scored = job_scores_own_rows(spec) || spec->test_dataset;
    return parameter->needs_score && !scored
               ? g_strdup("a job with folds, search, holdout or test_dataset")
               : NULL;
}

/* Its key in the parent's object, or in the job without a parent; NULL if it belongs elsewhere. */
static const char *key_in(const Parameter *parent, const Parameter *parameter)
{
    const char *dot = strchr(parameter->name, '.');
    if (!parent)
        return dot ? NULL : parameter->name;
    return dot && dot == parameter->name + strlen(parent->name) &&
                   g_str_has_prefix(parameter->name, parent->name)
               ? dot + 1
               : NULL;
}

static bool refuse_unknown(const Parameter *parent, const char *key, Fault *fault)
{
    g_autoptr(GString) keys = g_string_new(NULL);
    const char *meant = NULL;
    for (const Parameter *parameter = PARAMETERS; parameter->name; parameter++) {
        const char *own = key_in(parent, parameter);
        if (own)
            g_string_append_printf(keys, " %s", own);
        if (own && (g_ascii_strcasecmp(key, own) == 0 || g_strcmp0(key, parameter->alias) == 0))
            meant = own;
    }
    g_autofree char *words = in_words(keys->str + 1);
    if (parent)
        job_refuse(fault, ERR_UNKNOWN_PARAMETER, parent->name, key, "\"%s\" takes %s, not \"%s\"",
                   parent->name, words, key);
    else
        job_refuse(fault, ERR_UNKNOWN_PARAMETER, key, NULL, "a job has no parameter \"%s\"", key);
    return meant ? fault_advise(fault, "Write \"%s\".", meant) : false;
}

bool parameters_read(JobSpec *spec, const Parameter *parent, json_t *object, Fault *fault)
{
    const char *key;
    json_t *value;
    json_object_foreach (object, key, value) {
        const Parameter *parameter = PARAMETERS;
        while (parameter->name && g_strcmp0(key_in(parent, parameter), key) != 0)
            parameter++;
        if (!parameter->name)
            return refuse_unknown(parent, key, fault);
        if (json_is_null(value))
            continue;
        spec->given |= UINT64_C(1) << (parameter - PARAMETERS);
        if (!parameter->kind->read(spec, parameter, value, fault))
            return false;
    }
    return true;
}

json_t *parameters_write(const JobSpec *spec, const Parameter *parent)
{
    json_t *object = json_object();
    for (const Parameter *parameter = PARAMETERS; parameter->name; parameter++) {
        const char *key = key_in(parent, parameter);
        g_autofree char *elsewhere = key ? parameter_applies_only_to(parameter, spec) : NULL;
        if (key && !elsewhere)
            json_object_set_new(object, key, parameter->kind->write(spec, parameter));
    }
    return object;
}

/* NULL for NULL. */
static json_t *names_json(const char *names)
{
    g_auto(GStrv) each = names ? g_strsplit(names, " ", -1) : NULL;
    json_t *list = names ? json_array() : NULL;
    for (char **name = each; name && *name; name++)
        json_array_append_new(list, json_string(*name));
    return list;
}

json_t *parameters_describe(void)
{
    json_t *items = json_array();
    for (const Parameter *row = PARAMETERS, *outer = row; row->name; row++) {
        outer = key_in(NULL, row) ? row : outer; /* a member applies wherever its object does */
        json_t *choices = row->choices.rows ? json_array() : NULL;
        for (size_t c = 0; parameter_choice(row, c); c++)
            json_array_append_new(choices, json_string(parameter_choice(row, c)));
        g_autofree char *kernels = kernels_of(outer);
        json_array_append_new(items, json_pack("{ss ss so ss so* so* so* so* sb}",    //
                                               "name", row->name,                     //
                                               "kind", row->kind->name,               //
                                               "default", parameter_default(row),     //
                                               "help", row->help,                     //
                                               "choices", choices,                    //
                                               "types", names_json(outer->types),     //
                                               "solvers", names_json(outer->solvers), //
                                               "kernels", names_json(kernels),        //
                                               "needs_score", outer->needs_score));
    }
    return items;
}
