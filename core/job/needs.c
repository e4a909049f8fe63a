#include "core/job/needs.h"

#include "core/base/warning.h"
#include "core/job/job_type.h"

#define HOUR_S 3600

JobNeeds job_needs(const JobSpec *spec, const Dataset *train)
{
    return job_functions(spec)->needs(spec, train);
}

bool job_suits(const JobNeeds *needs, const char *backend, const AccelInfo *device, Fault *why)
{
    unsigned abilities = device->abilities;
    if (needs->backend != BACKEND_AUTO && needs->backend != backend_of(backend))
        return fault_set(why, ERR_WRONG_BACKEND,
                         "the job asks for the %s back end, and %s is not of it",
                         BACKENDS[needs->backend].name, device->id);
    if (needs->float64 && !device->float64)
        return fault_set(why, ERR_DEVICE_UNSUPPORTED, "%s has no float64", device->id);
    if (!(abilities & ABILITY_KERNEL(needs->kernel)))
        return fault_set(why, ERR_DEVICE_UNSUPPORTED, "%s takes no %s kernel", device->id,
                         KERNEL_FUNCTIONS[needs->kernel].name);
    if (needs->analytics && !(abilities & ABILITY_ANALYTICS))
        return fault_set(why, ERR_DEVICE_UNSUPPORTED, "%s runs no profile or k-means", device->id);
    /* The host emulates the fixed-point array. */
    if (needs->fixed_point && !(abilities & (ABILITY_FIXED_POINT | ABILITY_HOST)))
        return fault_set(why, ERR_DEVICE_UNSUPPORTED, "%s has no fixed-point array", device->id);
    if (device->max_columns && needs->columns > device->max_columns)
        return fault_set(why, ERR_DEVICE_UNSUPPORTED,
                         "the dataset has %zu columns, and %s takes %zu at most",
                         (size_t)needs->columns, device->id, device->max_columns);
    uint64_t elsewhere = abilities & ABILITY_HOST ? 0 : MIN(needs->host_bytes, needs->memory_bytes);
    uint64_t bytes = needs->memory_bytes - elsewhere;
    if (bytes > device->memory_bytes) {
        g_autofree char *needed = g_format_size(bytes);
        g_autofree char *offered = g_format_size(device->memory_bytes);
        return fault_set(why, ERR_DEVICE_TOO_SMALL,
                         "the job needs about %s of memory, and %s has %s", needed, device->id,
                         offered);
    }
    return true;
}

double job_seconds(const JobNeeds *needs, double factor, const DeviceRates *rates)
{
    const JobWork work = job_work_times(needs->work, factor);
    return rates_seconds(rates, &work, needs->kernel == ACCEL_LINEAR, needs->float64);
}

void job_warn_if_long(const JobNeeds *needs, double seconds, json_t *warnings)
{
    if (seconds >= HOUR_S)
        warning_add(warnings, WARN_LONG_JOB, "the job may take about %.1f hours%s%s",
                    seconds / HOUR_S, needs->shortcut ? "; " : "",
                    needs->shortcut ? needs->shortcut : "");
}

json_t *job_needs_json(const JobNeeds *needs)
{
    return json_pack("{ss sb sb ss sb sb sI sI sI sf so sI}",           //
                     "backend", BACKENDS[needs->backend].name,          //
                     "float64", needs->float64,                         //
                     "precomputed", needs->kernel == ACCEL_PRECOMPUTED, //
                     "kernel", KERNEL_FUNCTIONS[needs->kernel].name,    //
                     "analytics", needs->analytics,                     //
                     "fixed_point", needs->fixed_point,                 //
                     "columns", (json_int_t)needs->columns,             //
                     "memory_bytes", (json_int_t)needs->memory_bytes,   //
                     "host_bytes", (json_int_t)needs->host_bytes,       //
                     "work", job_work_multiply_adds(&needs->work),      //
                     "steps", job_work_json(&needs->work),              //
                     "parts", (json_int_t)needs->parts);
}

bool job_needs_parse(json_t *json, JobNeeds *needs, Fault *fault)
{
    const char *name,
        *kernel = json_is_true(json_object_get(json, "precomputed")) ? "precomputed" : "linear";
    int float64, analytics = false;
    json_int_t columns, memory_bytes, on_host = 0;
    double work;
    json_error_t error;
    if (json_unpack_ex(json, &error, 0, "{ss sb s?s s?b sI sI s?I sF}", "backend", &name, "float64",
                       &float64, "kernel", &kernel, "analytics", &analytics, "columns", &columns,
                       "memory_bytes", &memory_bytes, "host_bytes", &on_host, "work", &work) != 0)
        return fault_set(fault, ERR_MALFORMED_NEEDS, "a job's needs: %s", error.text);
    /* Earlier versions stored only the sum of the work. */
    const json_t *steps = json_object_get(json, "steps");
    *needs = (JobNeeds){
        .backend = backend_of(name),
        .float64 = float64,
        .analytics = analytics,
        .fixed_point = json_is_true(json_object_get(json, "fixed_point")),
        .columns = columns,
        .memory_bytes = memory_bytes,
        .host_bytes = on_host,
        .work = steps ? job_work_parse(steps) : (JobWork){.products = work},
        .parts = json_integer_value(json_object_get(json, "parts")),
    };
    if (!g_str_equal(BACKENDS[needs->backend].name, name))
        return fault_set(fault, ERR_MALFORMED_NEEDS, "a job's needs: no back end \"%s\"", name);
    while (!g_str_equal(KERNEL_FUNCTIONS[needs->kernel].name, kernel))
        if (++needs->kernel == KERNEL_FUNCTION_COUNT)
            return fault_set(fault, ERR_MALFORMED_NEEDS, "a job's needs: no kernel \"%s\"", kernel);
    return true;
}
