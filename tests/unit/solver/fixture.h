/* What the solver's tests share: a seeded task, and a judge that trusts none of the solver. */
#pragma once

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "core/solver/fit.h"
#include "tests/unit/solver/samples.h"

typedef struct {
    AccelMatrix x;
    AccelKernel kernel;
    Precision precision;
    AccelOptions options;
    FitTask task;
    uint32_t *rows;
    double *y;
    double *weight;
} Trial;

/* Every row of a sample, with c 2 and nu 0.6. */
Trial trial_new(const SampleShape *shape, SvmType type, AccelKernelType kernel, uint64_t seed);
void trial_weigh(Trial *trial, uint64_t seed);
void trial_free(Trial *trial);

Accel *open_cpu(const AccelOptions *options);
MUST_CHECK bool trial_run(const Trial *trial, Accel *accel, const FitMonitor *monitor, Fit *fit,
                          Fault *fault);
/* On the CPU; it must succeed. */
Fit trial_fit(const Trial *trial);

/* Checks the bounds, the sums and the optimality conditions, by the kernel's definition. */
void assert_optimal(const Trial *trial, const Fit *fit);
/* Over every row, in float64. Only for c_svc. */
double true_gap(const Trial *trial, const Fit *fit);
void assert_same(const Fit *fit, const Fit *expected, size_t count);

/* A dense copy in whole steps, for sample_free(). */
AccelMatrix rounded_rows(const AccelMatrix *x, double step);

#define assert_near(actual, expected, allowed)                                                     \
    do {                                                                                           \
        double actual_ = (actual), expected_ = (expected);                                         \
        if (!(fabs(actual_ - expected_) <= (allowed)))                                             \
            fail_msg("%s is %.12g, not %.12g", #actual, actual_, expected_);                       \
    } while (0)
