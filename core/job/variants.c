#include "core/job/variants.h"

#include "core/job/parameters.h"
#include "core/job/refusal.h"

/* What variants may differ in. They share the rest, and so their rows, folds and metric. The
 * earlier names are the better at telling variants apart. */
static const char *const VARYING[] = {"kernel",
                                      "target",
                                      "class_weight",
                                      "solver",
                                      "linear",
                                      "degree",
                                      "coef0",
                                      "scale",
                                      "preprocessing",
                                      "c",
                                      "nu",
                                      "epsilon",
                                      "gamma",
                                      "tolerance",
                                      "max_iterations",
                                      "shrinking",
                                      "screening_tolerance",
                                      "search",
                                      NULL};

/* Each combination of these parameters' values in a grid is a variant. */
static const struct {
    const char *name;
    const char *automatic;
} CHOICES[] = {
    {"kernel", "[\"rbf\", \"linear\"]"},
    {"target", "[\"none\", \"log\"]"},
    {"class_weight", "[null, \"balanced\"]"},
};

bool asks_for_variants(const json_t *job)
{
    const json_t *search = json_object_get(job, "search");
    bool asks = json_is_array(search);
    for (size_t c = 0; c < G_N_ELEMENTS(CHOICES); c++)
        asks |= json_object_get(search, CHOICES[c].name) != NULL;
    return asks;
}

static bool refuse_count(const char *member, Fault *fault)
{
    return job_refuse(fault, ERR_INVALID_PARAMETER, "search", member,
                      "a search must have from 1 to %d variants of its job", MAX_VARIANTS);
}

/* Replaces each variant with one for each of a choice's values. */
static bool multiply(json_t *variants, size_t choice, json_t *given, Fault *fault)
{
    const char *name = CHOICES[choice].name;
    const Parameter *parameter = parameter_find(name);
    json_auto_t *values = value_is_word(given, "auto")
                              ? json_loads(CHOICES[choice].automatic, 0, NULL)
                              : json_incref(given);
    if (!json_array_size(values))
        return job_refuse(fault, ERR_INVALID_PARAMETER, "search", name,
                          "the search for %s must be \"auto\", or a list of what %s may be", name,
                          name);
    if (json_array_size(values) * json_array_size(variants) > MAX_VARIANTS)
        return refuse_count(name, fault);
    json_auto_t *earlier = json_copy(variants);
    json_array_clear(variants);
    size_t e, v;
    json_t *variant, *value;
    json_array_foreach (earlier, e, variant) {
        json_array_foreach (values, v, value) {
            json_t *copy = json_deep_copy(variant);
            bool absent = !parameter->fallback && value_is_word(value, "none");
            json_object_set(copy, name, absent ? json_null() : value);
            json_array_append_new(variants, copy);
        }
    }
    return true;
}

static bool takes(const json_t *variant, const Parameter *parameter)
{
    AccelKernelType kernel = 0;
    while (kernel < KERNEL_FUNCTION_COUNT &&
           !value_is_word(json_object_get(variant, "kernel"), KERNEL_FUNCTIONS[kernel].name))
        kernel++;
    return kernel_takes(kernel, parameter->kernels);
}

/* A parameter such as gamma goes only to the kernels that take it, if any does. */
static void hand_out(json_t *shared, json_t *variants, const Parameter *parameter)
{
    size_t v, takers = 0;
    json_t *variant;
    json_array_foreach (variants, v, variant)
        takers += takes(variant, parameter);
    if (!takers)
        return;
    json_array_foreach (variants, v, variant) {
        if (takes(variant, parameter))
            json_object_set(variant, parameter->name, json_object_get(shared, parameter->name));
        else
            json_object_del(json_object_get(variant, "search"), parameter->name);
    }
    json_object_del(shared, parameter->name);
}

static json_t *expand(json_t *shared, json_t *search, Fault *fault)
{
    json_t *grid = json_copy(search);
    json_auto_t *variants = json_pack("[{so}]", "search", grid);
    for (size_t c = 0; c < G_N_ELEMENTS(CHOICES); c++)
        json_object_del(grid, CHOICES[c].name);
    for (size_t c = 0; c < G_N_ELEMENTS(CHOICES); c++) {
        json_t *given = json_object_get(search, CHOICES[c].name);
        if (given && !multiply(variants, c, given, fault))
            return NULL;
    }
    for (const Parameter *parameter = PARAMETERS; parameter->name; parameter++)
        if (parameter->kernels)
            hand_out(shared, variants, parameter);
    return json_incref(variants);
}

static bool refuse_shared(const char *name, Fault *fault)
{
    return job_refuse(fault, ERR_INVALID_PARAMETER, "search", NULL,
                      "the variants of a search cannot differ in \"%s\"", name);
}

static bool check_own(const json_t *shared, json_t *own, Fault *fault)
{
    if (!json_is_object(own))
        return job_refuse(fault, ERR_INVALID_PARAMETER, "search", NULL,
                          "a search's list must hold objects of parameters, one for each variant");
    const char *name;
    json_t *value;
    json_object_foreach (own, name, value) {
        const json_t *also = json_object_get(shared, name);
        if (parameter_find(name) && !g_strv_contains(VARYING, name))
            return refuse_shared(name, fault);
        if (also && !json_is_null(also))
            return job_refuse(fault, ERR_UNUSED_PARAMETER, name, NULL,
                              "\"%s\" would have no effect: it is also searched", name);
    }
    return true;
}

/* Makes a fault in one variant point at the place in the job's `search` that it came from. */
static void blame_search(const json_t *search, const json_t *own, size_t index, Fault *fault)
{
    g_auto(GStrv) path = g_strsplit(fault->pointer, "/", 3);
    if (g_strv_length(path) < 2)
        return;
    if (json_object_get(search, path[1]))
        g_snprintf(fault->pointer, sizeof fault->pointer, "/search/%s", path[1]);
    else if (json_is_array(search) && json_object_get(own, path[1]))
        g_snprintf(fault->pointer, sizeof fault->pointer, "/search/%zu/%s", index, path[1]);
}

static JobSpec *parse_one(json_t *shared, json_t *own, Fault *fault)
{
    json_auto_t *job = json_copy(shared);
    json_object_update(job, own);
    const json_t *grid = json_object_get(job, "search");
    if (!grid || json_is_null(grid))
        json_object_set_new(job, "search", json_object());
    return variant_parse(job, fault);
}

static void free_variant(void *variant)
{
    job_spec_free(variant);
}

JobSpec *variants_parse(json_t *job, Fault *fault)
{
    json_t *search = json_object_get(job, "search"), *own;
    json_auto_t *shared = json_copy(job);
    json_object_del(shared, "search");
    json_auto_t *variants =
        json_is_array(search) ? json_incref(search) : expand(shared, search, fault);
    if (!variants)
        return NULL;
    if (!json_array_size(variants) || json_array_size(variants) > MAX_VARIANTS) {
        refuse_count(NULL, fault);
        return NULL;
    }
    g_autoptr(GPtrArray) parsed = g_ptr_array_new_with_free_func(free_variant);
    size_t index;
    json_array_foreach (variants, index, own) {
        if (!check_own(shared, own, fault))
            return NULL;
        JobSpec *variant = parse_one(shared, own, fault);
        if (!variant) {
            blame_search(search, own, index, fault);
            return NULL;
        }
        g_ptr_array_add(parsed, variant);
    }
    JobSpec *first = g_ptr_array_steal_index(parsed, 0);
    first->search.other_variants = g_steal_pointer(&parsed);
    return first;
}

static json_t *each_variant_json(const JobSpec *spec)
{
    json_t *jobs = json_array();
    for (size_t v = 0; v < job_variant_count(spec); v++)
        json_array_append_new(jobs, variant_json(job_variant(spec, v)));
    return jobs;
}

static json_t *member_of(const json_t *jobs, size_t index, const char *name)
{
    json_t *value = json_object_get(json_array_get(jobs, index), name);
    return value ? value : json_null();
}

static bool differ_in(const json_t *jobs, const char *name)
{
    for (size_t v = 1; v < json_array_size(jobs); v++)
        if (!json_equal(member_of(jobs, 0, name), member_of(jobs, v, name)))
            return true;
    return false;
}

json_t *variants_json(const JobSpec *spec)
{
    json_auto_t *jobs = each_variant_json(spec);
    json_t *shared = json_copy(json_array_get(jobs, 0)), *list = json_array();
    for (size_t v = 0; v < json_array_size(jobs); v++)
        json_array_append_new(list, json_object());
    for (const char *const *name = VARYING; *name; name++) {
        if (!differ_in(jobs, *name) && !g_str_equal(*name, "search"))
            continue;
        json_object_del(shared, *name);
        for (size_t v = 0; v < json_array_size(jobs); v++)
            json_object_set(json_array_get(list, v), *name,
                            json_object_get(json_array_get(jobs, v), *name));
    }
    json_object_set_new(shared, "search", list);
    return shared;
}

/* Whether the parameter differs between two variants that have the same settings so far. */
static bool tells_apart(const json_t *jobs, const json_t *settings, const char *name)
{
    for (size_t v = 0; v < json_array_size(jobs); v++)
        for (size_t w = 0; w < v; w++)
            if (json_equal(json_array_get(settings, v), json_array_get(settings, w)) &&
                !json_equal(member_of(jobs, v, name), member_of(jobs, w, name)))
                return true;
    return false;
}

json_t *variants_settings(const JobSpec *spec)
{
    json_t *settings = json_array();
    for (size_t v = 0; v < job_variant_count(spec); v++)
        json_array_append_new(settings, json_object());
    json_auto_t *jobs = job_has_variants(spec) ? each_variant_json(spec) : NULL;
    for (const char *const *name = VARYING; !g_str_equal(*name, "search"); name++) {
        bool telling = tells_apart(jobs, settings, *name);
        for (size_t v = 0; telling && v < job_variant_count(spec); v++)
            json_object_set(json_array_get(settings, v), *name, member_of(jobs, v, *name));
    }
    return settings;
}

/* The caller has turned the first variant's names into ids, and opened its model. */
static void share_references(const JobSpec *first, JobSpec *other)
{
    other->opened_model = first->opened_model;
    other->live_model = first->live_model;
    other->live_settings = first->live_settings;
    other->warm_model = first->warm_model;
    other->warm_settings = first->warm_settings;
    for (const Parameter *parameter = PARAMETERS; parameter->name; parameter++) {
        if (parameter->kind != &TEXT)
            continue;
        char **text = (char **)((char *)other + parameter->offset);
        g_free(*text);
        *text = g_strdup(*(char *const *)((const char *)first + parameter->offset));
    }
}

static bool drops_a_class(const JobSpec *spec)
{
    for (size_t c = 0; c < spec->class_weight.count; c++)
        if (spec->class_weight.weight[c] == 0)
            return true;
    return false;
}

/* Their scores can be compared only if they are of the same rows. */
static bool check_comparable(const JobSpec *spec, Fault *fault)
{
    json_auto_t *jobs = each_variant_json(spec);
    for (const Parameter *parameter = PARAMETERS; parameter->name; parameter++)
        if (!g_strv_contains(VARYING, parameter->name) && differ_in(jobs, parameter->name))
            return refuse_shared(parameter->name, fault);
    for (size_t v = 0; v < job_variant_count(spec); v++) {
        const JobSpec *variant = job_variant(spec, v);
        if (drops_a_class(variant) && differ_in(jobs, "class_weight"))
            return job_refuse(fault, ERR_INVALID_PARAMETER, "search", NULL,
                              "a searched class weight must be above 0, since 0 would leave the "
                              "class's rows unscored");
        if (variant->kernel.type == ACCEL_PRECOMPUTED && differ_in(jobs, "kernel"))
            return job_refuse(fault, ERR_INVALID_PARAMETER, "search", NULL,
                              "a precomputed kernel cannot be searched beside others, since its "
                              "rows are not features");
    }
    return true;
}

static bool holds(const json_t *list, const json_t *item)
{
    for (size_t i = 0; i < json_array_size(list); i++)
        if (json_equal(json_array_get(list, i), item))
            return true;
    return false;
}

static void add_new_warnings(json_t *warnings, const json_t *more)
{
    for (size_t m = 0; m < json_array_size(more); m++)
        if (!holds(warnings, json_array_get(more, m)))
            json_array_append(warnings, json_array_get(more, m));
}

static JobSpec *variant_to_settle(JobSpec *spec, size_t index)
{
    return index ? spec->search.other_variants->pdata[index - 1] : spec;
}

/* They run in one race, so if one is searched adaptively, all are. They also go to the same
 * workers, so a back end that one's solver needs is the job's. */
static void bring_into_line(JobSpec *spec)
{
    bool adaptive = false;
    Backend backend = BACKEND_AUTO;
    for (size_t v = 0; v < job_variant_count(spec); v++) {
        adaptive |= job_searches_adaptively(job_variant(spec, v));
        backend = backend == BACKEND_AUTO ? job_variant(spec, v)->backend : backend;
    }
    for (size_t v = 0; v < job_variant_count(spec); v++) {
        JobSpec *variant = variant_to_settle(spec, v);
        variant->backend = backend;
        if (adaptive && !job_searches_adaptively(variant))
            variant->screening_tolerance = variant->tolerance;
    }
}

/* The first variant comes last, because it counts the fits of all their grids. */
bool variants_resolve(JobSpec *spec, const Dataset *train, const Dataset *test, json_t *warnings,
                      Fault *fault)
{
    json_auto_t *found = json_array();
    for (size_t v = job_variant_count(spec); v-- > 0;) {
        JobSpec *variant = variant_to_settle(spec, v);
        if (v)
            share_references(spec, variant);
        if (!variant_resolve(variant, train, test, found, fault))
            return false;
    }
    bring_into_line(spec);
    add_new_warnings(warnings, found);
    return check_comparable(spec, fault);
}
