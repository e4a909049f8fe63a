#include "core/job/runner.h"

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
    scaler_clear(&runner->scaler);
    matrix_clear(&runner->rewritten);
    matrix_clear(&runner->serials);
    *runner = (JobRunner){.accel = runner->accel};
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

static bool prepare_kernel_matrix(JobRunner *runner, Fault *fault)
{
    const AccelMatrix *x = &runner->x;
    if (lacks_serials(runner->dataset)) {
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

static bool prepare_rows(JobRunner *runner, Fault *fault)
{
    runner->x = runner->dataset->x;
    if (runner->kernel.type == ACCEL_PRECOMPUTED)
        return prepare_kernel_matrix(runner, fault);
    if (runner->scaler.count) {
        if (!scaler_apply(&runner->scaler, &runner->x, &runner->rewritten, fault))
            return false;
        runner->x = matrix_view(&runner->rewritten);
    }
    runner->vectors = runner->x;
    return true;
}

bool runner_load(JobRunner *runner, const JobSpec *spec, const Dataset *train, const Sample *sample,
                 Fault *fault)
{
    ScalerInput input = sample_scaler_input(sample, spec, train);
    Scaler scaler;
    if (!scaler_fit(&scaler, spec->scale, &input, NULL, fault))
        return false;
    if (runner->gram && runner->dataset == train && runner->precision == spec->precision &&
        kernel_equal(&runner->kernel, &spec->kernel) && scaler_equal(&runner->scaler, &scaler)) {
        scaler_clear(&scaler);
        return true;
    }

    /* The matrices' memory serves again: fresh pages cost more than filling them does. */
    g_clear_pointer(&runner->gram, gram_free);
    scaler_clear(&runner->scaler);
    runner->dataset = train;
    runner->kernel = spec->kernel;
    runner->precision = spec->precision;
    runner->scaler = scaler;
    if (prepare_rows(runner, fault))
        runner->gram =
            gram_new(runner->accel, &runner->x, &runner->kernel, runner->precision, fault);
    return runner->gram;
}
