#include "core/run/workspace.h"

#include "core/run/kernel_matrix.h"
#include "core/model/model.h"

JobRunner *job_runner_new(Accel *accel)
{
    JobRunner *runner = g_new0(JobRunner, 1);
    runner->accel = accel;
    return runner;
}

void job_runner_forget(JobRunner *runner)
{
    g_clear_pointer(&runner->gram, gram_free);
    encoder_clear(&runner->encoder);
    scaler_clear(&runner->scaler);
    matrix_clear(&runner->encoded);
    matrix_clear(&runner->rewritten);
    matrix_clear(&runner->serials);
    *runner = (JobRunner){.accel = runner->accel};
}

void job_runner_lend(JobRunner *runner, const Model *centres)
{
    runner->centres = centres;
}

void job_runner_free(JobRunner *runner)
{
    if (runner)
        job_runner_forget(runner);
    g_free(runner);
}

static bool kernel_equal(const AccelKernel *a, const AccelKernel *b)
{
    return a->type == b->type && a->degree == b->degree && a->gamma == b->gamma &&
           a->coef0 == b->coef0;
}

static bool number_rows(Matrix *numbered, const AccelMatrix *x, Fault *fault)
{
    if (!matrix_restart(numbered, x->columns, x->rows, matrix_entries(x) + x->rows, fault))
        return false;
    for (size_t row = 0; row < x->rows; row++) {
        matrix_append(numbered, 0, row + 1);
        matrix_append_entries(numbered, x, row);
        matrix_end_row(numbered);
    }
    return true;
}

static bool prepare_kernel_matrix(JobRunner *runner, const Dataset *train, Fault *fault)
{
    const AccelMatrix *x = &runner->x;
    if (lacks_serials(train)) {
        if (!number_rows(&runner->rewritten, x, fault))
            return false;
        runner->x = matrix_view(&runner->rewritten);
    }
    if (!matrix_restart(&runner->serials, x->columns, x->rows, x->rows, fault))
        return false;
    for (size_t row = 0; row < x->rows; row++) {
        matrix_append(&runner->serials, 0, row_serial(x, row));
        matrix_end_row(&runner->serials);
    }
    runner->vectors = matrix_view(&runner->serials);
    return true;
}

/* The matrices' memory stays, to serve again: fresh pages cost more than filling them does. */
static void outdate(JobRunner *runner)
{
    g_clear_pointer(&runner->gram, gram_free);
    runner->dataset = NULL;
}

static bool refit_encoder(JobRunner *runner, const Dataset *train, const ScalerInput *input,
                          Fault *fault)
{
    Encoder encoder;
    if (!encoder_fit(&encoder, train->table, input, fault))
        return false;
    if (runner->dataset && !encoder_equal(&runner->encoder, &encoder))
        outdate(runner);
    encoder_clear(&runner->encoder);
    runner->encoder = encoder;
    return runner->dataset || !train->table ||
           encoder_apply(&encoder, &train->x, &runner->encoded, fault);
}

static bool refit_scaler(JobRunner *runner, Scale method, const ScalerInput *input, Fault *fault)
{
    Scaler scaler;
    if (!scaler_fit(&scaler, method, input, fault))
        return false;
    if (!scaler_equal(&runner->scaler, &scaler))
        outdate(runner);
    scaler_clear(&runner->scaler);
    runner->scaler = scaler;
    if (runner->dataset)
        return true;

    if (scaler.count && !scaler_apply(&scaler, input->x, &runner->rewritten, fault))
        return false;
    runner->vectors = runner->x = scaler.count ? matrix_view(&runner->rewritten) : *input->x;
    return true;
}

bool runner_prepare(JobRunner *runner, const JobSpec *spec, const Dataset *train,
                    const Sample *sample, Fault *fault)
{
    bool precomputed = spec->kernel.type == ACCEL_PRECOMPUTED;
    if (runner->dataset != train || precomputed != (runner->kernel.type == ACCEL_PRECOMPUTED))
        outdate(runner);
    if (runner->precision != spec->precision || !kernel_equal(&runner->kernel, &spec->kernel))
        g_clear_pointer(&runner->gram, gram_free);
    runner->kernel = spec->kernel;
    runner->precision = spec->precision;

    ScalerInput input = sample_scaler_input(sample, spec, train);
    runner->statistics = dataset_statistics(train, fault);
    if (!runner->statistics || !refit_encoder(runner, train, &input, fault))
        return false;
    AccelMatrix encoded = matrix_view(&runner->encoded);
    if (train->table)
        input = encoder_output(&runner->encoder, input, &encoded);
    if (!refit_scaler(runner, spec->scale, &input, fault) ||
        (precomputed && !runner->dataset && !prepare_kernel_matrix(runner, train, fault)))
        return false;
    runner->dataset = train;
    return true;
}

bool runner_load(JobRunner *runner, const JobSpec *spec, const Dataset *train, const Sample *sample,
                 Fault *fault)
{
    if (!runner_prepare(runner, spec, train, sample, fault))
        return false;
    if (!runner->gram)
        runner->gram =
            gram_new(runner->accel, &runner->x, &runner->kernel, runner->precision, fault);
    return runner->gram;
}
