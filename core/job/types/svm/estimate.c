/* How much memory and work a training job takes. */
#include "core/job/types/svm/svm.h"
#include "core/job/variants.h"
#include "core/search/part.h"
#include "core/train/solver.h"

/* The host's steps to check, scale and store a value of a row, and to order and audit a row. */
#define VALUE_STEPS 4
#define ROW_STEPS 400
/* The share of the grid's fits that an adaptive search leaves out, on a large dataset. */
#define USUALLY_SKIPPED 0.8
/* A row's norm, number, gradient, coefficient and bounds. */
#define BYTES_PER_ROW 64
/* A row's number, coefficient and sum in each pair that it takes part in, and in the model. */
#define BYTES_PER_PAIRING 28
/* A pair's task, its fit as it is gathered and as it is kept, and its place in the model. */
#define BYTES_PER_PAIR (sizeof(FitTask) + 2 * sizeof(Fit) + 48)

/* What training takes on the host, beside the solver's own and the rows on the device. */
static double host_bytes(const JobSpec *spec, const Dataset *train, size_t classes)
{
    EncodedSize size = encoded_size(train);
    double rows = train->x.rows, entries = size.entries;
    size_t rewritings = (train->table != NULL) + (spec->scale != SCALE_NONE);
    double pairing = BYTES_PER_PAIRING + (spec->probability ? sizeof(double) : 0);
    /* A fold's fit is held beside the one that it begins at, and has its first coefficients. */
    bool has_folds = spec->folds || spec->probability;
    pairing += has_folds ? BYTES_PER_PAIRING : 0;
    if (job_fits_weights(spec))
        pairing = spec->probability ? 2 * sizeof(double) : 0;
    return size.text_bytes + rewritings * entries * MATRIX_ENTRY_BYTES +
           (double)job_function_count(spec, classes) * BYTES_PER_PAIR +
           rows * (classes - 1) * pairing;
}

static JobWork whole_work(const JobSpec *spec, const Dataset *train, JobWork one_fit,
                          size_t columns)
{
    /* The work of a fit goes with the square of its rows. */
    double rows = train->x.rows, entries = encoded_size(train).entries, kept = 1 - spec->holdout;
    double in_fold = 1 - 1.0 / (spec->folds ? spec->folds : JOB_CALIBRATION_FOLDS);
    double skipped =
        job_searches_adaptively(spec) ? USUALLY_SKIPPED * job_grid_points(spec) * spec->folds : 0;
    double fits = 1 + (job_spec_fits(spec, train->x.rows) - skipped - 1) * in_fold * in_fold;
    /* Predicting a row costs about as much as training on one. */
    if (spec->importance)
        fits += importance_predictions(train, train->x.rows) / rows;
    one_fit.serial_steps += ROW_STEPS * rows;
    JobWork work = job_work_times(one_fit, fits * kept * kept);

    bool precomputed = spec->kernel.type == ACCEL_PRECOMPUTED;
    work.columns = precomputed ? 1 : columns;
    work.nonzeros = precomputed ? 1 : entries / rows;
    work.loaded = entries;
    work.serial_steps += VALUE_STEPS * entries;
    return work;
}

static JobNeeds variant_needs(const JobSpec *spec, const Dataset *train)
{
    const AccelMatrix *x = &train->x;
    bool float64 = spec->precision == PRECISION_FLOAT64;
    EncodedSize size = encoded_size(train);
    double rows = x->rows, entries = size.entries, real_bytes = float64 ? 8 : 4;
    uint64_t columns = size.columns;

    double dense_bytes = rows * columns * real_bytes;
    double sparse_bytes = entries * (real_bytes + sizeof *x->column);
    size_t classes = svm_is_classifier(spec->type) ? train->class_count : 2;
    SolverCost cost = job_solver(spec)->cost(spec, train, classes);
    double packed = job_fits_weights(spec) ? 0 : MIN(dense_bytes, sparse_bytes);
    double on_host = packed + host_bytes(spec, train, classes) + cost.host_bytes;
    return (JobNeeds){
        .backend = spec->backend,
        .float64 = float64,
        .kernel = spec->kernel.type,
        .fixed_point = spec->gilbert.bits > 0,
        .columns = job_fits_weights(spec) ? 0 : columns,
        .memory_bytes = packed + rows * BYTES_PER_ROW + on_host,
        .host_bytes = on_host,
        .work = whole_work(spec, train, cost.work, columns),
        .parts = search_parts(spec),
        .shortcut = cost.shortcut,
    };
}

/* Weights cost far less than any kernel. Every device has the linear kernel, and most have rbf. */
static int demand(const JobSpec *spec)
{
    AccelKernelType kernel = spec->kernel.type;
    return job_fits_weights(spec) ? 0 : kernel == ACCEL_LINEAR ? 1 : kernel == ACCEL_RBF ? 2 : 3;
}

/* A search's variants all count as the one that demands the most of a device. */
JobNeeds svm_needs(const JobSpec *spec, const Dataset *train)
{
    JobSpec hardest = *spec;
    for (size_t v = 1; v < job_variant_count(spec); v++)
        if (demand(job_variant(spec, v)) > demand(&hardest))
            hardest = *job_variant(spec, v);
    hardest.search = spec->search;
    return variant_needs(&hardest, train);
}
