#include "core/job/spec.h"

#include "core/job/job_type.h"
#include "core/job/parameters.h"
#include "core/job/refusal.h"
#include "core/job/variants.h"

static void *make_defaults(void *defaults)
{
    for (const Parameter *parameter = PARAMETERS; parameter->name; parameter++) {
        json_auto_t *value = parameter_default(parameter);
        if (parameter->fallback)
            parameter->kind->read(defaults, parameter, value, &(Fault){0});
    }
    return defaults;
}

static JobSpec *job_spec_new(void)
{
    static JobSpec defaults;
    static GOnce once = G_ONCE_INIT;
    return g_memdup2(g_once(&once, make_defaults, &defaults), sizeof defaults);
}

bool job_gives(const JobSpec *spec, const char *name)
{
    const Parameter *parameter = parameter_find(name);
    g_assert(parameter);
    return spec->given >> (parameter - PARAMETERS) & 1;
}

bool job_check_unused(const JobSpec *spec, Fault *fault)
{
    for (const Parameter *parameter = PARAMETERS; parameter->name; parameter++) {
        const char *name = parameter->name;
        g_autofree char *where =
            job_gives(spec, name) ? parameter_applies_only_to(parameter, spec) : NULL;
        if (where && job_functions(spec)->stage)
            return job_refuse(fault, ERR_UNUSED_PARAMETER, name, NULL,
                              "\"%s\" would have no effect on a %s job", name, job_type_name(spec));
        if (where)
            return job_refuse(fault, ERR_UNUSED_PARAMETER, name, NULL,
                              "\"%s\" would have no effect: it applies only to %s", name, where);
    }
    return true;
}

static bool read_spec(JobSpec *spec, json_t *json, Fault *fault)
{
    if (!json_is_object(json))
        return fault_set(fault, ERR_INVALID_PARAMETER, "a job must be a JSON object");
    if (!parameters_read(spec, NULL, json, fault))
        return false;
    if (!spec->dataset)
        return job_refuse(fault, ERR_MISSING_PARAMETER, "dataset", NULL,
                          "a job needs a \"dataset\"");
    spec->type = JOB_TYPES[spec->job_type].svm;
    if (spec->job_type == JOB_TYPE_AUTO &&
        (job_gives(spec, "epsilon") || job_gives(spec, "target") ||
         spec->search.axis[AXIS_EPSILON].searched || METRICS[spec->metric].for_regression))
        spec->type = SVM_EPSILON_SVR;
    const JobFunctions *functions = job_functions(spec);
    /* What a job with warm_start has a use for is known only once it has that model's settings. */
    bool open = spec->warm_start && !functions->stage;
    return (open || job_check_unused(spec, fault)) &&
           (!functions->check || functions->check(spec, fault));
}

JobSpec *variant_parse(json_t *json, Fault *fault)
{
    g_autoptr(JobSpec) spec = job_spec_new();
    spec->search.of_variant = true;
    return read_spec(spec, json, fault) ? g_steal_pointer(&spec) : NULL;
}

JobSpec *job_spec_parse(json_t *json, Fault *fault)
{
    if (asks_for_variants(json))
        return variants_parse(json, fault);
    g_autoptr(JobSpec) spec = job_spec_new();
    return read_spec(spec, json, fault) ? g_steal_pointer(&spec) : NULL;
}

void job_spec_free(JobSpec *spec)
{
    if (!spec)
        return;
    for (const Parameter *parameter = PARAMETERS; parameter->name; parameter++)
        if (parameter->kind == &TEXT)
            g_clear_pointer((char **)((char *)spec + parameter->offset), g_free);
    g_strfreev(spec->class_weight.label);
    g_free(spec->class_weight.weight);
    g_free(spec->positive.text);
    for (Axis axis = 0; axis < AXIS_COUNT; axis++)
        g_free(spec->search.axis[axis].values);
    g_clear_pointer(&spec->search.other_variants, g_ptr_array_unref);
    g_free(spec);
}

json_t *variant_json(const JobSpec *spec)
{
    json_t *json = parameters_write(spec, NULL);
    for (Axis axis = 0; axis < AXIS_COUNT; axis++)
        if (spec->search.axis[axis].searched)
            json_object_del(json, AXIS_NAMES[axis]);
    return json;
}

json_t *job_spec_json(const JobSpec *spec)
{
    return job_has_variants(spec) ? variants_json(spec) : variant_json(spec);
}

bool variant_resolve(JobSpec *spec, const Dataset *train, const Dataset *test, json_t *warnings,
                     Fault *fault)
{
    if (train->format != DATASET_EDGES || job_functions(spec)->takes_edges)
        return job_functions(spec)->resolve(spec, train, test, warnings, fault);
    job_refuse(fault, ERR_UNSUITABLE_DATASET, "type", NULL,
               "the dataset is an edge list, whose numbers only name vertices");
    return fault_advise(fault, "Use \"type\": \"graph\". Its output is a table of features.");
}

bool job_spec_resolve(JobSpec *spec, const Dataset *train, const Dataset *test, json_t *warnings,
                      Fault *fault)
{
    return (job_has_variants(spec) ? variants_resolve : variant_resolve)(spec, train, test,
                                                                         warnings, fault);
}

size_t job_calibration_folds(const JobSpec *spec, size_t most_folds)
{
    return spec->probability && spec->type != SVM_ONE_CLASS ? MIN(most_folds, JOB_CALIBRATION_FOLDS)
                                                            : 0;
}

size_t job_spec_fits(const JobSpec *spec, size_t most_folds)
{
    size_t validations = 1 + job_grid_points(spec);
    size_t folds = spec->folds, calibrations = job_calibration_folds(spec, most_folds);
    return 1 + validations * folds + (calibrations == folds ? 0 : calibrations);
}
