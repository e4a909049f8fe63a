#include "core/job/needs.h"

#include "core/job/types/analysis.h"
#include "core/job/types/predict.h"
#include "core/job/solvers/qr/settings.h"
#include "core/model/model.h"

/* What a kernel value costs beyond its inner product, in multiply-adds. */
#define KERNEL_OVERHEAD 16
/* A row's norm, number, gradient, coefficient and bounds. */
#define BYTES_PER_ROW 64
/* Its number and coefficient in each machine that it takes part in, and in the model. */
#define BYTES_PER_PAIRING 20
/* A machine's task, its fit as it is gathered and as it is kept, and its place in the model. */
#define BYTES_PER_MACHINE (sizeof(FitTask) + 2 * sizeof(Fit) + 48)
/* The share of the rows that become support vectors, which cannot be known beforehand. */
#define USUAL_SUPPORT 0.5

/* In one process. */
static double factor_bytes(const QrOptions *qr, double rows)
{
    size_t copies = qr->method == QR_DUAL_ASCENT ? 2 : 1;
    return rows * qr->rank * copies * sizeof(double) / MAX(qr->processes, 1);
}

/* What training takes on the host, beside the rows that it puts on the device. */
static double host_bytes(const JobSpec *spec, const Dataset *train, size_t classes, double packed)
{
    double rows = train->x.rows, entries = matrix_entries(&train->x);
    size_t rewritings = (train->table != NULL) + (spec->scale != SCALE_NONE);
    double pairing = BYTES_PER_PAIRING + (spec->probability ? sizeof(double) : 0);
    double machines =
        (double)class_pairs(classes) * BYTES_PER_MACHINE + rows * (classes - 1) * pairing;
    double vectors = entries * sizeof(double) * USUAL_SUPPORT;
    return packed + rewritings * entries * MATRIX_ENTRY_BYTES + machines +
           (spec->solver == SOLVER_QR ? factor_bytes(&spec->qr, rows) : vectors);
}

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
    double packed = MIN(dense_bytes, sparse_bytes),
           on_host = host_bytes(spec, train, classes, packed);
    /* Training costs about rows * support vectors kernel values, whatever the number of classes. */
    double kernel_cost = precomputed ? 1 : entries / rows + KERNEL_OVERHEAD;
    double work = spec->solver == SOLVER_QR ? qr_work(&spec->qr, rows, classes, kernel_cost)
                                            : rows * rows / 2 * kernel_cost;
    return (JobNeeds){
        .backend = spec->backend,
        .float64 = float64,
        .precomputed = precomputed,
        .columns = columns,
        .memory_bytes = packed + rows * BYTES_PER_ROW + on_host,
        .host_bytes = on_host,
        .work = job_spec_fits(spec, x->rows) * work,
    };
}

JobNeeds job_needs_with_model(const JobSpec *spec, const Dataset *rows, const Model *model)
{
    JobNeeds needs = job_needs(spec, rows);
    if (spec->job_type == JOB_PREDICT)
        needs.memory_bytes = needs.host_bytes = prediction_memory(spec, model, rows);
    return needs;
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
    bool is_host = g_str_equal(backend, BACKEND_NAMES[BACKEND_CPU]);
    uint64_t bytes =
        needs->memory_bytes - (is_host ? 0 : MIN(needs->host_bytes, needs->memory_bytes));
    if (bytes > device->memory_bytes) {
        g_autofree char *needed = g_format_size(bytes);
        g_autofree char *offered = g_format_size(device->memory_bytes);
        return fault_set(why, FAULT_UNSUITED, "device_too_small",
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
        return fault_set(fault, FAULT_MALFORMED, "malformed_needs", "a job's needs: %s",
                         error.text);
    for (Backend backend = 0; BACKEND_NAMES[backend]; backend++) {
        if (g_str_equal(BACKEND_NAMES[backend], name)) {
            *needs = (JobNeeds){backend, float64,      precomputed, analytics,
                                columns, memory_bytes, on_host,     work};
            return true;
        }
    }
    return fault_set(fault, FAULT_MALFORMED, "malformed_needs", "a job's needs: no back end \"%s\"",
                     name);
}
