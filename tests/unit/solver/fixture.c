#include "tests/unit/solver/fixture.h"

#include <stdlib.h>

#include "accel/matrix.h"
#include "core/base/memory.h"
#include "core/base/random.h"
#include "core/gram/exact.h"
#include "core/gram/kernel_functions.h"

static bool is_regression(SvmType type)
{
    return type == SVM_EPSILON_SVR || type == SVM_NU_SVR;
}

Trial trial_new(const SampleShape *shape, SvmType type, AccelKernelType kernel, uint64_t seed)
{
    Trial trial = {.x = sample_matrix(shape, seed)};
    trial.kernel = sample_kernel(kernel, &trial.x);
    trial.y = sample_labels(&trial.x, seed);
    trial.rows = sample_alloc(shape->rows, sizeof *trial.rows);
    for (size_t r = 0; r < shape->rows; r++) {
        trial.rows[r] = r;
        if (is_regression(type))
            trial.y[r] = trial.y[r] / 2 + trial.kernel.gamma * row_norm(&trial.x, r);
    }
    trial.task = (FitTask){
        type,           shape->rows,        trial.rows,           trial.y, .c = 2, .nu = 0.6,
        .epsilon = 0.1, .tolerance = 0.001, .smo.shrinking = true};
    return trial;
}

void trial_weigh(Trial *trial, uint64_t seed)
{
    Random random = {seed};
    trial->task.weight = trial->weight = sample_alloc(trial->x.rows, sizeof *trial->weight);
    for (size_t r = 0; r < trial->x.rows; r++)
        trial->weight[r] = 0.2 + 2 * random_unit(&random);
}

void trial_free(Trial *trial)
{
    sample_free(&trial->x);
    free(trial->rows);
    free(trial->y);
    free(trial->weight);
}

Accel *open_cpu(const AccelOptions *options)
{
    AccelError error;
    Accel *accel = accel_open("cpu", options, &error);
    if (!accel) {
        fail_msg("%s", error.message);
        abort();
    }
    return accel;
}

bool trial_run(const Trial *trial, Accel *accel, const FitMonitor *monitor, Fit *fit, Fault *fault)
{
    *fit = (Fit){0};
    Gram *gram = gram_new(accel, &trial->x, &trial->kernel, trial->precision, fault);
    bool fitted = gram && smo_fit(gram, &trial->task, monitor, fit, fault);
    gram_free(gram);
    return fitted;
}

Fit trial_fit(const Trial *trial)
{
    Accel *accel = open_cpu(&trial->options);
    Fit fit;
    Fault fault;
    if (!trial_run(trial, accel, NULL, &fit, &fault)) {
        fail_msg("%s", fault.message);
        abort();
    }
    accel_close(accel);
    return fit;
}

static double decision(const Trial *trial, const Fit *fit, size_t row)
{
    double value = -fit->rho;
    for (size_t v = 0; v < trial->task.count; v++)
        if (fit->coef[v] != 0)
            value += fit->coef[v] *
                     reference_kernel(&trial->kernel, &trial->x, trial->rows[v], &trial->x, row);
    return value;
}

/* How far outside the margin or inside the tube a row lies: a support vector has no room. */
static double room_of(const Trial *trial, const Fit *fit, size_t i)
{
    const FitTask *task = &trial->task;
    double value = decision(trial, fit, trial->rows[i]), miss = task->y[i] - value;
    if (task->type == SVM_ONE_CLASS)
        return value;
    if (!is_regression(task->type))
        return task->y[i] * value - 1;
    double epsilon = task->type == SVM_NU_SVR ? fit->implied : task->epsilon;
    return epsilon - (fit->coef[i] == 0 ? fabs(miss) : copysign(1, fit->coef[i]) * miss);
}

void assert_optimal(const Trial *trial, const Fit *fit)
{
    const FitTask *task = &trial->task;
    double c = task->type == SVM_NU_SVC ? fit->implied : task->type == SVM_ONE_CLASS ? 1 : task->c;
    double slack = 2 * task->tolerance, sum = 0, size = 0, bounds = 0;
    for (size_t i = 0; i < task->count; i++) {
        double bound = c * (task->weight ? task->weight[i] : 1), alpha = fabs(fit->coef[i]);
        double room = room_of(trial, fit, i);
        assert_true(alpha <= bound * (1 + 1e-12));
        if (!is_regression(task->type))
            assert_true(fit->coef[i] * (task->type == SVM_ONE_CLASS ? 1 : task->y[i]) >= 0);
        if ((alpha > 0 && room > slack) || (alpha < bound * (1 - 1e-9) && room < -slack))
            fail_msg("row %zu has alpha %g of %g, and room %g", i, alpha, bound, room);
        sum += fit->coef[i];
        size += alpha;
        bounds += bound;
    }
    assert_near(sum, task->type == SVM_ONE_CLASS ? task->nu * bounds : 0, 1e-9 * bounds);
    if (task->type == SVM_NU_SVC || (task->type == SVM_NU_SVR && fit->implied > slack))
        assert_near(size, task->nu * bounds, 1e-9 * bounds);
}

double true_gap(const Trial *trial, const Fit *fit)
{
    size_t count = trial->task.count;
    AUTO_FREE double *norm = sample_alloc(count, sizeof *norm);
    AUTO_FREE double *f = sample_alloc(count, sizeof *f);
    AUTO_FREE double *coef = sample_alloc(count, sizeof *coef);
    AUTO_FREE uint32_t *vectors = sample_alloc(count, sizeof *vectors);
    size_t vector_count = 0;
    for (size_t r = 0; r < count; r++) {
        norm[r] = row_norm(&trial->x, r);
        vectors[vector_count] = r;
        coef[vector_count] = fit->coef[r];
        vector_count += fit->coef[r] != 0;
    }
    assert_true(exact_sums(&trial->kernel,
                           &(Expansion){&trial->x, norm, vectors, coef, .outputs = 1}, vector_count,
                           trial->rows, count, 2, f));
    double lowest = INFINITY, highest = -INFINITY;
    for (size_t i = 0; i < count; i++) {
        double limit = trial->y[i] * trial->task.c * weight_or_one(trial->weight, i),
               g = f[i] - trial->y[i];
        lowest = fit->coef[i] < fmax(limit, 0) ? fmin(lowest, g) : lowest;
        highest = fit->coef[i] > fmin(limit, 0) ? fmax(highest, g) : highest;
    }
    return highest - lowest;
}

void assert_same(const Fit *fit, const Fit *expected, size_t count)
{
    assert_memory_equal(fit->coef, expected->coef, count * sizeof *fit->coef);
    assert_true(fit->rho == expected->rho);
}

AccelMatrix rounded_rows(const AccelMatrix *x, double step)
{
    AccelMatrix rounded = sample_dense(x, false);
    for (size_t at = 0; at < matrix_length(&rounded); at++)
        ((double *)rounded.value)[at] = step * round(rounded.value[at] / step);
    return rounded;
}
