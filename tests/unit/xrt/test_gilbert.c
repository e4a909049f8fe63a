/* Gilbert's algorithm on the CPU and on the simulated card. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <glib.h>
#include <glib/gstdio.h>
#include <math.h>

#include "core/base/random.h"
#include "core/gram/kernel_functions.h"
#include "core/gram/self_test.h"
#include "core/solver/gilbert/emulator.h"
#include "core/solver/gilbert/gilbert.h"
#include "tests/unit/solver/samples.h"

enum {
    ROWS = 90
};

#define assert_near(a, b, relative) assert_true(fabs((a) - (b)) <= (relative)*fabs(b))

static const GilbertOptions PAIRWISE = {0};
static Accel *cpu, *card;
static AccelMatrix x;
static double *y;
static uint32_t numbers[ROWS];

static FitTask task_for(SvmType type, const GilbertOptions *options, double tolerance)
{
    return (FitTask){
        type, ROWS, numbers, y, .c = 0.7, .nu = 0.6, .tolerance = tolerance, .gilbert = options};
}

static bool try_fit(Accel *accel, AccelKernelType type, const FitTask *task,
                    const FitMonitor *monitor, Fit *fit, Fault *fault)
{
    AccelKernel kernel = sample_kernel(type, &x);
    Gram *gram = gram_new(accel, &x, &kernel, PRECISION_AUTO, fault);
    assert_non_null(gram);
    bool fitted =
        fit_all(task->gilbert ? gilbert_fit : smo_fit, gram, task, 1, monitor, fit, fault);
    gram_free(gram);
    return fitted;
}

static Fit fit_on(Accel *accel, AccelKernelType type, const FitTask *task)
{
    Fit fit;
    Fault fault;
    if (!try_fit(accel, type, task, NULL, &fit, &fault))
        fail_msg("%s", fault.message);
    return fit;
}

static double decision(AccelKernelType type, const Fit *fit, size_t row)
{
    AccelKernel kernel = sample_kernel(type, &x);
    double value = -fit->rho;
    for (size_t v = 0; v < ROWS; v++)
        value += fit->coef[v] * reference_kernel(&kernel, &x, v, &x, row);
    return value;
}

static double primal(AccelKernelType type, const FitTask *task, const Fit *fit)
{
    double value = 0;
    for (size_t r = 0; r < ROWS; r++) {
        double f = decision(type, fit, r), slack = fmax(0, 1 - y[r] * f);
        value += fit->coef[r] * (f + fit->rho) / 2 +
                 task->c * (task->weight ? task->weight[r] : 1) * slack * slack;
    }
    return value;
}

static void fill_weights(double weight[ROWS])
{
    for (size_t r = 0; r < ROWS; r++)
        weight[r] = 0.5 + r % 3;
}

/* At the optimum, and only there, each coefficient is 2 C y slack and they add up to 0. */
static void the_squared_hinge_is_minimised(G_GNUC_UNUSED void **state)
{
    double weight[ROWS];
    fill_weights(weight);
    FitTask task = task_for(SVM_C_SVC, &PAIRWISE, 1e-7);
    task.weight = weight;
    for (AccelKernelType type = ACCEL_LINEAR; type <= ACCEL_RBF; type++) {
        Fit fit = fit_on(type % 2 ? cpu : card, type, &task);
        double total = 0;
        for (size_t r = 0; r < ROWS; r++) {
            double slack = fmax(0, 1 - y[r] * decision(type, &fit, r));
            assert_true(fabs(fit.coef[r] - 2 * task.c * weight[r] * y[r] * slack) < 1e-3);
            total += fit.coef[r];
        }
        assert_true(fabs(total) < 1e-9);
        assert_near(fit.objective, primal(type, &task, &fit), 1e-9);
        assert_near(fit.bound, fit.objective, 1e-8);
        fit_clear(&fit);
    }
}

static void reduced_hulls_give_smos_nu_svc(G_GNUC_UNUSED void **state)
{
    double weight[ROWS], mass[2] = {0};
    fill_weights(weight);
    for (size_t r = 0; r < ROWS; r++)
        mass[y[r] > 0] += weight[r];
    const double nus[] = {0.6, 2 * fmin(mass[0], mass[1]) / (mass[0] + mass[1])};
    for (size_t n = 0; n < G_N_ELEMENTS(nus); n++) {
        FitTask task = task_for(SVM_NU_SVC, &PAIRWISE, 1e-8);
        task.weight = weight;
        task.nu = nus[n];
        Fit ours = fit_on(card, ACCEL_RBF, &task);
        task.gilbert = NULL;
        Fit smo = fit_on(cpu, ACCEL_RBF, &task);
        assert_near(ours.objective, smo.objective, 1e-5);
        assert_near(ours.implied, smo.implied, 1e-5);
        for (size_t r = 0; r < ROWS; r++)
            assert_true(fabs(decision(ACCEL_RBF, &ours, r) - decision(ACCEL_RBF, &smo, r)) < 1e-4);
        fit_clear(&ours);
        fit_clear(&smo);
    }
}

static void every_variant_brackets_the_optimum(G_GNUC_UNUSED void **state)
{
    const GilbertOptions variants[] = {{STEPS_PLAIN, STOP_GAP, 0},
                                       {STEPS_PLAIN, STOP_ANGLE, 0},
                                       {STEPS_PAIRWISE, STOP_ANGLE, 0},
                                       {STEPS_PLAIN, STOP_GAP, 8},
                                       {STEPS_PLAIN, STOP_GAP, 4}};
    FitTask task = task_for(SVM_C_SVC, &PAIRWISE, 1e-8);
    Fit best = fit_on(cpu, ACCEL_LINEAR, &task);
    for (size_t v = 0; v < G_N_ELEMENTS(variants); v++) {
        task = task_for(SVM_C_SVC, &variants[v], 5e-3);
        Fit fit = fit_on(cpu, ACCEL_LINEAR, &task);
        assert_near(fit.objective, primal(ACCEL_LINEAR, &task, &fit), 1e-9);
        assert_true(fit.bound < best.objective && best.objective < fit.objective);
        assert_near(fit.objective, best.objective, 0.02);
        assert_true(variants[v].stop == STOP_ANGLE || fit.gap <= task.tolerance);
        fit_clear(&fit);
    }
    fit_clear(&best);
}

static void overlapping_hulls_fail_with_advice(G_GNUC_UNUSED void **state)
{
    FitTask task = task_for(SVM_NU_SVC, &PAIRWISE, 1e-6);
    task.nu = 0.05;
    Fit fit;
    Fault fault;
    assert_false(try_fit(cpu, ACCEL_LINEAR, &task, NULL, &fit, &fault));
    assert_string_equal(fault.code, "hulls_overlap");
    assert_non_null(strstr(fault.advice, "Raise nu"));
}

static bool stop_soon(G_GNUC_UNUSED void *context, const FitProgress *progress)
{
    return progress->iterations < 10;
}

static void a_fit_can_be_cancelled(G_GNUC_UNUSED void **state)
{
    for (unsigned bits = 0; bits <= 12; bits += 12) {
        FitTask task = task_for(SVM_C_SVC, &(GilbertOptions){STEPS_PLAIN, STOP_GAP, bits}, 1e-9);
        Fit fit;
        Fault fault;
        assert_false(
            try_fit(cpu, ACCEL_LINEAR, &task, &(FitMonitor){stop_soon, NULL}, &fit, &fault));
        assert_int_equal(fault.kind, FAULT_CANCELLED);
    }
}

/* Returns how many steps both took. Few bits make ties, and many test the widths. */
static size_t compare_with_emulator(size_t rows, size_t cells, unsigned bits, size_t limit,
                                    Random *random)
{
    size_t width = cells * CELL_FEATURES, highest = (1 << (bits - 1)) - 1;
    g_autofree int16_t *points = g_new(int16_t, rows * width);
    g_autofree int64_t *diagonal = g_new(int64_t, rows), *states = g_new0(int64_t, 2 * (rows + 1));
    g_autofree AccelStep *steps = g_new0(AccelStep, 2 * limit);
    for (size_t k = 0; k < rows * width; k++)
        points[k] = (int)random_below(random, 2 * highest + 1) - (int)highest;
    for (size_t r = 0; r < rows; r++)
        diagonal[r] = highest * highest + r % 2;

    /* From the first row to the last. */
    for (size_t r = 0; r < rows; r++) {
        states[r] = (r == 0 ? diagonal[r] : 0) - (r == rows - 1 ? diagonal[r] : 0);
        for (size_t f = 0; f < width; f++)
            states[r] +=
                (int64_t)points[r * width + f] * (points[f] - points[(rows - 1) * width + f]);
        states[r] *= 1 << LAMBDA_BITS;
    }
    states[rows] = states[0] - states[rows - 1];
    memcpy(states + rows + 1, states, (rows + 1) * sizeof *states);

    AccelHulls hulls = {rows,     1 + random_below(random, rows - 1), cells, points,
                        diagonal, random_below(random, 2) * 5000,     states};
    size_t taken, emulator_taken;
    AccelError error;
    assert_true(card->plugin->gilbert->advance(card->device, &hulls, steps, limit, &taken, &error));
    hulls.state += rows + 1;
    assert_true(
        GILBERT_EMULATOR.advance(NULL, &hulls, steps + limit, limit, &emulator_taken, &error));
    assert_int_equal(taken, emulator_taken);
    assert_memory_equal(steps, steps + limit, taken * sizeof *steps);
    assert_memory_equal(states, hulls.state, (rows + 1) * sizeof *states);
    return taken;
}

static void the_array_and_its_emulator_agree_bit_for_bit(G_GNUC_UNUSED void **state)
{
    Random random = {11};
    size_t stopped = 0, went_on = 0;
    for (int trial = 0; trial < 40; trial++) {
        size_t rows = 2 + random_below(&random, trial % 2 ? 200 : 6);
        size_t cells = 1 + random_below(&random, 3), bits = 2 + random_below(&random, 11);
        ++*(compare_with_emulator(rows, cells, bits, 300, &random) < 300 ? &stopped : &went_on);
    }
    assert_true(stopped > 5 && went_on > 5);

    const size_t cells[] = {1, ARRAY_MAX_FEATURES / CELL_FEATURES};
    for (size_t c = 0; c < G_N_ELEMENTS(cells); c++)
        assert_int_equal(
            compare_with_emulator(accel_gilbert_capacity(cells[c]), cells[c], 12, 5, &random), 5);
}

static void wrong_data_is_blamed_on_the_device(G_GNUC_UNUSED void **state)
{
    g_autofree char *path = NULL;
    g_close(g_file_open_tmp("svmpool-fault-XXXXXX", &path, NULL), NULL);
    g_setenv("SVMPOOL_SIM_FAULT_FILE", path, true);
    assert_true(g_file_set_contents(path, "wrong", -1, NULL));
    AccelError error;
    Accel *faulty = accel_open("xrt:sim", NULL, &error);
    assert_non_null(faulty);
    g_unsetenv("SVMPOOL_SIM_FAULT_FILE");

    const FitTask tasks[] = {
        task_for(SVM_C_SVC, NULL, 1e-3),
        task_for(SVM_C_SVC, &PAIRWISE, 1e-3),
        task_for(SVM_NU_SVC, &PAIRWISE, 1e-6),
        task_for(SVM_C_SVC, &(GilbertOptions){STEPS_PLAIN, STOP_GAP, 8}, 1e-3),
    };
    for (size_t t = 0; t < G_N_ELEMENTS(tasks); t++) {
        Fit fit;
        Fault fault;
        assert_false(try_fit(faulty, ACCEL_LINEAR, &tasks[t], NULL, &fit, &fault));
        if (fault.kind != FAULT_DEVICE)
            fail_msg("task %zu: %s", t, fault.message);
    }
    Fault fault;
    assert_false(device_self_test(faulty, &fault));
    accel_close(faulty);
}

static int set_up(G_GNUC_UNUSED void **state)
{
    AccelError error;
    cpu = accel_open("cpu", NULL, &error);
    card = accel_open("xrt:sim", NULL, &error);
    x = sample_matrix(&(SampleShape){"", ROWS, 5, 0.9, VALUES_REAL, false}, 1);
    y = sample_labels(&x, 1);
    for (size_t r = 0; r < ROWS; r++)
        numbers[r] = r;
    return !cpu || !card;
}

static int tear_down(G_GNUC_UNUSED void **state)
{
    accel_close(cpu);
    accel_close(card);
    sample_free(&x);
    free(y);
    return 0;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_squared_hinge_is_minimised),
        cmocka_unit_test(reduced_hulls_give_smos_nu_svc),
        cmocka_unit_test(every_variant_brackets_the_optimum),
        cmocka_unit_test(overlapping_hulls_fail_with_advice),
        cmocka_unit_test(a_fit_can_be_cancelled),
        cmocka_unit_test(the_array_and_its_emulator_agree_bit_for_bit),
        cmocka_unit_test(wrong_data_is_blamed_on_the_device),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
