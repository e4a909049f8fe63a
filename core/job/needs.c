#include "core/job/needs.h"

#include "core/job/job_type.h"

JobNeeds job_needs(const JobSpec *spec, const Dataset *train)
{
    return job_functions(spec)->needs(spec, train);
}

bool job_suits(const JobNeeds *needs, const char *backend, const AccelInfo *device, Fault *why)
{
    if (needs->backend != BACKEND_AUTO && !g_str_equal(BACKEND_NAMES[needs->backend], backend))
        return fault_set(why, ERR_WRONG_BACKEND,
                         "the job asks for the %s back end, and %s is not of it",
                         BACKEND_NAMES[needs->backend], device->id);
    if (needs->float64 && !device->float64)
        return fault_set(why, ERR_DEVICE_UNSUPPORTED, "%s has no float64", device->id);
    if (needs->precomputed && !device->precomputed)
        return fault_set(why, ERR_DEVICE_UNSUPPORTED, "%s takes no precomputed kernel", device->id);
    if (needs->analytics && g_str_equal(backend, BACKEND_NAMES[BACKEND_XRT]))
        return fault_set(why, ERR_DEVICE_UNSUPPORTED, "%s runs no profile or k-means", device->id);
    if (device->max_columns && needs->columns > device->max_columns)
        return fault_set(why, ERR_DEVICE_UNSUPPORTED,
                         "the dataset has %zu columns, and %s takes %zu at most",
                         (size_t)needs->columns, device->id, device->max_columns);
    bool is_host = g_str_equal(backend, BACKEND_NAMES[BACKEND_CPU]);
    uint64_t bytes =
        needs->memory_bytes - (is_host ? 0 : MIN(needs->host_bytes, needs->memory_bytes));
    if (bytes > device->memory_bytes) {
        g_autofree char *needed = g_format_size(bytes);
        g_autofree char *offered = g_format_size(device->memory_bytes);
        return fault_set(why, ERR_DEVICE_TOO_SMALL,
                         "the job needs about %s of memory, and %s has %s", needed, device->id,
                         offered);
    }
    return true;
}

json_t *job_needs_json(const JobNeeds *needs)
{
    return json_pack("{ss sb sb sb sI sI sI sf}",                     //
                     "backend", BACKEND_NAMES[needs->backend],        //
                     "float64", needs->float64,                       //
                     "precomputed", needs->precomputed,               //
                     "analytics", needs->analytics,                   //
                     "columns", (json_int_t)needs->columns,           //
                     "memory_bytes", (json_int_t)needs->memory_bytes, //
                     "host_bytes", (json_int_t)needs->host_bytes,     //
                     "work", needs->work);
}

bool job_needs_parse(json_t *json, JobNeeds *needs, Fault *fault)
{
    const char *name;
    int float64, precomputed, analytics = false;
    json_int_t columns, memory_bytes, on_host = 0;
    double work;
    json_error_t error;
    if (json_unpack_ex(json, &error, 0, "{ss sb sb s?b sI sI s?I sF}", "backend", &name, "float64",
                       &float64, "precomputed", &precomputed, "analytics", &analytics, "columns",
                       &columns, "memory_bytes", &memory_bytes, "host_bytes", &on_host, "work",
                       &work) != 0)
        return fault_set(fault, ERR_MALFORMED_NEEDS, "a job's needs: %s", error.text);
    for (Backend backend = 0; BACKEND_NAMES[backend]; backend++) {
        if (g_str_equal(BACKEND_NAMES[backend], name)) {
            *needs = (JobNeeds){backend, float64,      precomputed, analytics,
                                columns, memory_bytes, on_host,     .work = work};
            return true;
        }
    }
    return fault_set(fault, ERR_MALFORMED_NEEDS, "a job's needs: no back end \"%s\"", name);
}
