#include "core/job/needs.h"

#include "core/job/analysis.h"
#include "core/job/prediction.h"
#include "core/job/qr_spec.h"
#include "core/model/model.h"

/* What a kernel value costs beyond its inner product, in multiply-adds. */
#define KERNEL_OVERHEAD 16
/* A row's norm, number, gradient, coefficient and bounds. */
#define BYTES_PER_ROW 64
/* Its number and coefficient in each further machine that it takes part in. */
#define BYTES_PER_PAIRING 12

JobNeeds job_needs(const JobSpec *spec, const Dataset *train)
{
    if (spec->job_type == JOB_PREDICT)
        return prediction_needs(spec, train);
    if (job_is_analysis(spec))
        return analysis_needs(spec, train);
    const AccelMatrix *x = &train->x;
    bool float64 = spec->precision == PRECISION_FLOAT64;
    bool precomputed = spec->kernel.type == ACCEL_PRECOMPUTED;
    double rows = x->rows, entries = matrix_entries(x), value_bytes = float64 ? 8 : 4;
    uint64_t columns =
        MIN(train->table ? encoder_shape(train->table).width : train->features, matrix_entries(x));

    double dense_bytes = rows * columns * value_bytes;
    double sparse_bytes = entries * (value_bytes + sizeof *x->column);
    size_t classes = svm_is_classifier(spec->type) ? train->class_count : 2;
    double row_bytes = BYTES_PER_ROW + (classes - 2) * BYTES_PER_PAIRING;
    /* Training costs about rows * support vectors kernel values, whatever the number of classes. */
    double kernel_cost = precomputed ? 1 : entries / rows + KERNEL_OVERHEAD;
    double work = spec->solver == SOLVER_QR ? qr_work(&spec->qr, rows, classes, kernel_cost)
                                            : rows * rows / 2 * kernel_cost;
    return (JobNeeds){
        .backend = spec->backend,
        .float64 = float64,
        .precomputed = precomputed,
        .columns = columns,
        .memory_bytes = MIN(dense_bytes, sparse_bytes) + rows * row_bytes,
        .work = job_spec_fits(spec, x->rows) * work,
    };
}

bool job_suits(const JobNeeds *needs, const char *backend, const AccelInfo *device, Fault *why)
{
    if (needs->backend != BACKEND_AUTO && !g_str_equal(BACKEND_NAMES[needs->backend], backend))
        return fault_set(why, FAULT_UNSUITED, "wrong_backend",
                         "the job asks for the %s back end, and %s is not of it",
                         BACKEND_NAMES[needs->backend], device->id);
    if (needs->float64 && !device->float64)
        return fault_set(why, FAULT_UNSUITED, "device_unsupported", "%s has no float64",
                         device->id);
    if (needs->precomputed && !device->precomputed)
        return fault_set(why, FAULT_UNSUITED, "device_unsupported",
                         "%s takes no precomputed kernel", device->id);
    if (needs->analytics && g_str_equal(backend, BACKEND_NAMES[BACKEND_XRT]))
        return fault_set(why, FAULT_UNSUITED, "device_unsupported", "%s runs no profile or k-means",
                         device->id);
    if (device->max_columns && needs->columns > device->max_columns)
        return fault_set(why, FAULT_UNSUITED, "device_unsupported",
                         "the dataset has %zu columns, and %s takes %zu at most",
                         (size_t)needs->columns, device->id, device->max_columns);
    if (needs->memory_bytes > device->memory_bytes) {
        g_autofree char *needed = g_format_size(needs->memory_bytes);
        g_autofree char *offered = g_format_size(device->memory_bytes);
        return fault_set(why, FAULT_UNSUITED, "device_too_small",
                         "the job needs about %s of memory, and %s has %s", needed, device->id,
                         offered);
    }
    return true;
}

json_t *job_needs_json(const JobNeeds *needs)
{
    return json_pack("{ss sb sb sb sI sI sf}",                        //
                     "backend", BACKEND_NAMES[needs->backend],        //
                     "float64", needs->float64,                       //
                     "precomputed", needs->precomputed,               //
                     "analytics", needs->analytics,                   //
                     "columns", (json_int_t)needs->columns,           //
                     "memory_bytes", (json_int_t)needs->memory_bytes, //
                     "work", needs->work);
}

bool job_needs_parse(json_t *json, JobNeeds *needs, Fault *fault)
{
    const char *name;
    int float64, precomputed, analytics = false;
    json_int_t columns, memory_bytes;
    double work;
    json_error_t error;
    if (json_unpack_ex(json, &error, 0, "{ss sb sb s?b sI sI sF}", "backend", &name, "float64",
                       &float64, "precomputed", &precomputed, "analytics", &analytics, "columns",
                       &columns, "memory_bytes", &memory_bytes, "work", &work) != 0)
        return fault_set(fault, FAULT_MALFORMED, "malformed_needs", "a job's needs: %s",
                         error.text);
    for (Backend backend = 0; BACKEND_NAMES[backend]; backend++) {
        if (g_str_equal(BACKEND_NAMES[backend], name)) {
            *needs =
                (JobNeeds){backend, float64, precomputed, analytics, columns, memory_bytes, work};
            return true;
        }
    }
    return fault_set(fault, FAULT_MALFORMED, "malformed_needs", "a job's needs: no back end \"%s\"",
                     name);
}
