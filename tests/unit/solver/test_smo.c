#include <stdlib.h>
#include <string.h>

#include "accel/host.h"
#include "core/base/memory.h"
#include "core/base/random.h"
#include "tests/unit/solver/fixture.h"

static const SampleShape SMALL = {"small", 90, 5, 1, VALUES_REAL, false};
/* More rows than a working set holds, so that selection and shrinking take part. */
static const SampleShape NARROW = {"narrow", 900, 3, 1, VALUES_REAL, false};
static const SampleShape TWINS = {"twins", 700, 6, 0.4, VALUES_BINARY, false};
static const SampleShape WORDS = {"words", 650, 3000, 0.004, VALUES_REAL, true};

static void fit_and_judge(Trial *trial)
{
    Fit fit = trial_fit(trial);
    assert_optimal(trial, &fit);
    fit_clear(&fit);
    trial_free(trial);
}

static void every_type_and_kernel_is_solved(void **state)
{
    (void)state;
    for (SvmType type = SVM_C_SVC; type <= SVM_NU_SVR; type++) {
        for (AccelKernelType kernel = ACCEL_LINEAR; kernel <= ACCEL_SIGMOID; kernel++) {
            Trial trial = trial_new(&SMALL, type, kernel, 7);
            trial.precision = (type + kernel) % 2 ? PRECISION_AUTO : PRECISION_FLOAT64;
            trial.task.nu = type == SVM_NU_SVC ? 0.8 : 0.6;
            if (kernel != ACCEL_LINEAR)
                trial_weigh(&trial, type);
            fit_and_judge(&trial);
        }
    }
}

static void every_type_is_solved_over_many_rounds(void **state)
{
    (void)state;
    const SampleShape *shapes[] = {&NARROW, &TWINS, &WORDS};
    for (SvmType type = SVM_C_SVC; type <= SVM_NU_SVR; type++) {
        for (size_t s = 0; s < 3; s++) {
            Trial trial = trial_new(shapes[s], type, ACCEL_RBF, type + s);
            trial.task.nu = type == SVM_NU_SVC ? 0.8 : 0.5;
            trial_weigh(&trial, s);
            fit_and_judge(&trial);
        }
    }
}

static void a_precomputed_kernel_is_solved(void **state)
{
    (void)state;
    Trial trial = trial_new(&(SampleShape){"", 300, 301, 1, VALUES_KERNEL, false}, SVM_C_SVC,
                            ACCEL_PRECOMPUTED, 1);
    fit_and_judge(&trial);
}

static void assert_same_fit(const Trial *trial, const Fit *expected)
{
    Fit fit = trial_fit(trial);
    assert_memory_equal(fit.coef, expected->coef, trial->task.count * sizeof *fit.coef);
    assert_true(fit.rho == expected->rho);
    fit_clear(&fit);
}

static void threads_and_memory_do_not_change_a_bit(void **state)
{
    (void)state;
    const SampleShape shapes[] = {NARROW, WORDS, {"wide", 700, 150, 1, VALUES_REAL, false}};
    for (size_t s = 0; s < 3; s++) {
        Trial trial = trial_new(&shapes[s], SVM_C_SVC, ACCEL_RBF, s);
        trial.options.threads = 1;
        Fit first = trial_fit(&trial);
        trial.options.threads = 3;
        assert_same_fit(&trial, &first);
        trial.options.memory_bytes = 3 << 20; /* too little for the row cache */
        assert_same_fit(&trial, &first);
        fit_clear(&first);
        trial_free(&trial);
    }
}

static void too_little_memory_is_refused(void **state)
{
    (void)state;
    Trial trial = trial_new(&NARROW, SVM_C_SVC, ACCEL_RBF, 1);
    Fit fit;
    Fault fault;
    size_t refusals = 0;
    for (bool fitted = false; !fitted; refusals += !fitted) {
        trial.options.memory_bytes += 5000;
        Accel *accel = open_cpu(&trial.options);
        fitted = trial_run(&trial, accel, NULL, &fit, &fault);
        accel_close(accel);
        assert_string_equal(fault.code, "device_too_small");
    }
    assert_true(refusals > 5);
    fit_clear(&fit);
    trial_free(&trial);
}

static void any_guess_leads_to_the_optimum(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < 8; seed++) {
        Trial trial = trial_new(seed & 2 ? &NARROW : &TWINS, seed & 1 ? SVM_C_SVC : SVM_EPSILON_SVR,
                                ACCEL_RBF, seed);
        trial_weigh(&trial, seed);
        AUTO_FREE double *guess = sample_alloc(trial.task.count, sizeof *guess);
        Random random = {seed};
        for (size_t i = 0; i < trial.task.count; i++)
            guess[i] = (double)random_below(&random, 12) - 4.5;
        trial.task.guess = (FitGuess){guess, .curvature = seed & 4 ? 10 : 0};
        Fit fit = trial_fit(&trial);
        assert_optimal(&trial, &fit);
        fit_clear(&fit);
        trial_free(&trial);
    }
}

static void a_warm_start_reaches_the_same_optimum_sooner(void **state)
{
    (void)state;
    const SvmType types[] = {SVM_C_SVC, SVM_EPSILON_SVR};
    for (size_t t = 0; t < 2; t++) {
        Trial trial = trial_new(t ? &NARROW : &TWINS, types[t], ACCEL_RBF, 3);
        Fit earlier = trial_fit(&trial);
        trial.task.c *= 1.5;
        Fit cold = trial_fit(&trial);
        trial.task.guess = (FitGuess){earlier.coef, .curvature = earlier.curvature};
        Fit warm = trial_fit(&trial);
        assert_optimal(&trial, &warm);
        assert_near(warm.objective / cold.objective, 1, 1e-5);
        assert_true(warm.iterations < cold.iterations);
        fit_clear(&earlier);
        fit_clear(&cold);
        fit_clear(&warm);
        trial_free(&trial);
    }
}

/* A fit of all but the last rows, as a guess for them all. Its sums lie behind its coefficients. */
static double *guess_from_fewer_rows(Trial trial, size_t fewer)
{
    size_t count = trial.task.count;
    trial.task.count -= fewer;
    Fit earlier = trial_fit(&trial);
    assert_true(fit_lends_sums(&earlier));
    double *guess = sample_alloc(2 * count, sizeof *guess);
    for (size_t i = 0; i < count; i++) {
        guess[i] = i < trial.task.count ? earlier.coef[i] : 0;
        guess[count + i] = i < trial.task.count ? earlier.sums[i] : NAN;
    }
    fit_clear(&earlier);
    return guess;
}

static uint64_t work_to_optimum(Trial *trial, const double *coef, const double *sums)
{
    trial->task.guess = (FitGuess){coef, .sums = sums};
    Fit fit = trial_fit(trial);
    assert_optimal(trial, &fit);
    assert_true(fit_lends_sums(&fit));
    uint64_t work = fit.kernel_evaluations;
    fit_clear(&fit);
    return work;
}

static void lent_sums_save_work_and_false_ones_do_no_harm(void **state)
{
    (void)state;
    for (SvmType type = SVM_C_SVC; type <= SVM_NU_SVR; type++) {
        Trial trial = trial_new(&SMALL, type, ACCEL_RBF, 5);
        trial_weigh(&trial, type);
        AUTO_FREE double *coef = guess_from_fewer_rows(trial, 3);
        double *sums = coef + trial.task.count;
        trial.task.c *= 0.8;
        uint64_t without = work_to_optimum(&trial, coef, NULL);
        assert_true(work_to_optimum(&trial, coef, sums) < without);
        for (size_t i = 0; i < trial.task.count; i += 2)
            sums[i] += 0.1;
        assert_true(work_to_optimum(&trial, coef, sums) > without);
        trial_free(&trial);
    }
}

/* Adds an offset to column 0 of every `stride`th row. */
static void offset_rows(Trial *trial, size_t stride, double offset)
{
    for (size_t r = 0; r < trial->x.rows; r += stride)
        ((double *)trial->x.value)[trial->x.start[r]] += offset;
}

static void distant_rows_are_solved_exactly(void **state)
{
    (void)state;
    for (size_t stride = 1; stride <= 2; stride++) {
        const double offsets[] = {50, 1e4, 1.7e9};
        for (size_t o = 0; o < 3; o++) {
            Trial trial = trial_new(&SMALL, SVM_C_SVC, ACCEL_RBF, 5);
            offset_rows(&trial, stride, offsets[o]);
            fit_and_judge(&trial);
        }
    }
}

static void scale_row(Trial *trial, size_t row, double factor)
{
    for (uint64_t e = trial->x.start[row]; e < trial->x.start[row + 1]; e++)
        ((double *)trial->x.value)[e] *= factor;
}

static void a_few_long_rows_are_solved_exactly(void **state)
{
    (void)state;
    const double factors[] = {60, 3000};
    for (size_t f = 0; f < 2; f++) {
        Trial trial = trial_new(&WORDS, SVM_EPSILON_SVR, ACCEL_RBF, 5);
        trial.task.c = 20;
        for (size_t row = 100; row < 400; row += 100)
            scale_row(&trial, row, factors[f]);
        fit_and_judge(&trial);
    }
}

static void extreme_sizes_are_solved(void **state)
{
    (void)state;
    Trial tiny = trial_new(&SMALL, SVM_C_SVC, ACCEL_LINEAR, 5);
    for (size_t row = 0; row < SMALL.rows; row++)
        scale_row(&tiny, row, 1e-10);
    tiny.task.c = 1e20;
    fit_and_judge(&tiny);

    Trial filler = trial_new(&SMALL, SVM_EPSILON_SVR, ACCEL_RBF, 5);
    filler.y[40] = 9.96921e36;
    fit_and_judge(&filler);

    Trial close =
        trial_new(&(SampleShape){"", 2, 1, 1, VALUES_BINARY, false}, SVM_NU_SVC, ACCEL_RBF, 5);
    scale_row(&close, 1, 1.0003);
    close.y[1] = -close.y[0];
    fit_and_judge(&close);
}

/* Steps on pairs alone take millions here. */
static void a_large_c_takes_few_steps(void **state)
{
    (void)state;
    const SvmType types[] = {SVM_C_SVC, SVM_NU_SVR};
    for (size_t t = 0; t < 2; t++) {
        Trial trial =
            trial_new(&(SampleShape){"", 200, 2, 1, VALUES_REAL, false}, types[t], ACCEL_RBF, 5);
        trial.task.c = 1e6;
        Fit fit = trial_fit(&trial);
        assert_optimal(&trial, &fit);
        assert_in_range(fit.iterations, 1, 500000);
        fit_clear(&fit);
        trial_free(&trial);
    }
}

static void float32_gives_way_or_is_refused(void **state)
{
    (void)state;
    Trial trial = trial_new(&SMALL, SVM_C_SVC, ACCEL_RBF, 5);
    trial.task.tolerance = 1e-7;
    Fit fit = trial_fit(&trial);
    assert_int_equal(fit.precision, ACCEL_FLOAT64);
    assert_optimal(&trial, &fit);
    fit_clear(&fit);

    trial.precision = PRECISION_FLOAT32;
    Accel *accel = open_cpu(NULL);
    Fault fault;
    assert_false(trial_run(&trial, accel, NULL, &fit, &fault));
    assert_string_equal(fault.code, "precision_lost");
    accel_close(accel);
    trial_free(&trial);
}

static void overlap_without_a_margin_is_refused(void **state)
{
    (void)state;
    Trial trial = trial_new(&SMALL, SVM_NU_SVC, ACCEL_LINEAR, 5);
    trial.task.nu = 0.05;
    Accel *accel = open_cpu(NULL);
    Fit fit;
    Fault fault;
    assert_false(trial_run(&trial, accel, NULL, &fit, &fault));
    assert_string_equal(fault.code, "degenerate_nu");
    accel_close(accel);
    trial_free(&trial);
}

static bool count_down(void *context, const FitProgress *progress)
{
    (void)progress;
    return --*(int *)context > 0;
}

static void a_fit_can_be_cancelled_at_any_tick(void **state)
{
    (void)state;
    Trial trial = trial_new(&NARROW, SVM_C_SVC, ACCEL_RBF, 2);
    Accel *accel = open_cpu(NULL);
    Fit fit;
    Fault fault;
    int cancelled = 0;
    for (int ticks = 1; !trial_run(&trial, accel, &(FitMonitor){count_down, &ticks}, &fit, &fault);
         ticks = 1 + 3 * ++cancelled)
        assert_int_equal(fault.kind, FAULT_CANCELLED);
    assert_true(cancelled > 2);
    fit_clear(&fit);
    accel_close(accel);
    trial_free(&trial);
}

static void tasks_side_by_side_match_tasks_alone(void **state)
{
    (void)state;
    enum {
        TASKS = 5
    };
    Trial trial = trial_new(&NARROW, SVM_C_SVC, ACCEL_RBF, 4);
    FitTask tasks[TASKS];
    Fit fits[TASKS];
    for (size_t t = 0; t < TASKS; t++) {
        tasks[t] = trial.task;
        tasks[t].count -= 150 * t;
    }
    Accel *accel = open_cpu(&(AccelOptions){.threads = 3});
    Fault fault;
    Gram *gram = gram_new(accel, &trial.x, &trial.kernel, PRECISION_AUTO, &fault);
    assert_true(fit_all(smo_fit, gram, tasks, TASKS, NULL, fits, &fault));
    for (size_t t = 0; t < TASKS; t++) {
        trial.task = tasks[t];
        assert_same_fit(&trial, &fits[t]);
        fit_clear(&fits[t]);
    }
    assert_false(
        fit_all(smo_fit, gram, tasks, TASKS, &(FitMonitor){count_down, &(int){9}}, fits, &fault));
    assert_int_equal(fault.kind, FAULT_CANCELLED);
    gram_free(gram);
    accel_close(accel);
    trial_free(&trial);
}

int main(int argc, char **argv)
{
    (void)argc;
    host_limit_spinning(argv);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_type_and_kernel_is_solved),
        cmocka_unit_test(every_type_is_solved_over_many_rounds),
        cmocka_unit_test(a_precomputed_kernel_is_solved),
        cmocka_unit_test(threads_and_memory_do_not_change_a_bit),
        cmocka_unit_test(too_little_memory_is_refused),
        cmocka_unit_test(lent_sums_save_work_and_false_ones_do_no_harm),
        cmocka_unit_test(any_guess_leads_to_the_optimum),
        cmocka_unit_test(a_warm_start_reaches_the_same_optimum_sooner),
        cmocka_unit_test(distant_rows_are_solved_exactly),
        cmocka_unit_test(a_few_long_rows_are_solved_exactly),
        cmocka_unit_test(extreme_sizes_are_solved),
        cmocka_unit_test(a_large_c_takes_few_steps),
        cmocka_unit_test(float32_gives_way_or_is_refused),
        cmocka_unit_test(overlap_without_a_margin_is_refused),
        cmocka_unit_test(a_fit_can_be_cancelled_at_any_tick),
        cmocka_unit_test(tasks_side_by_side_match_tasks_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
