/* Prediction against the kernel's definition, and what becomes of a device that computes wrongly.
 */
#include <stdlib.h>

#include "accel/host.h"
#include "core/gram/self_test.h"
#include "tests/unit/solver/machine.h"

static const AccelPlugin *honest;

static bool lying_read(AccelProblem *problem, double *f, AccelError *error)
{
    bool ok = honest->read(problem, f, error);
    f[0] += 0.4;
    return ok;
}

/* The CPU as other devices are, which load the vectors with each batch. */
static Accel *open_device(void)
{
    static AccelPlugin forgetful;
    Accel *accel = open_cpu(NULL);
    forgetful = *accel->plugin;
    forgetful.resident = NULL;
    accel->plugin = &forgetful;
    return accel;
}

/* It has a flaw in its first sum. */
static Accel *open_liar(void)
{
    static AccelPlugin liar;
    Accel *accel = open_device();
    honest = accel->plugin;
    liar = *honest;
    liar.read = lying_read;
    accel->plugin = &liar;
    return accel;
}

static void assert_exact(Machine *machine)
{
    double *values = decide(machine, NULL, DECIDE_VALUES), *value = values;
    size_t classes = machine->functions.classes;
    for (size_t r = 0; r < machine->rows.rows; r++)
        for (size_t i = 0, pair = 0; i < classes; i++)
            for (size_t j = i + 1; j < classes; j++, pair++)
                assert_near(*value++,
                            class_sum(machine, r, i, j - 1) + class_sum(machine, r, j, i) -
                                machine->rho[pair],
                            1e-11);
    free(values);
    machine_clear(machine);
}

static void values_match_the_definition(void **state)
{
    (void)state;
    const SampleShape shapes[] = {
        {"dense", 70, 9, 1, VALUES_REAL, false},
        {"scattered", 70, 4000, 0.002, VALUES_REAL, true},
        {"no vectors", 0, 3, 1, VALUES_REAL, false},
    };
    const size_t rows[] = {1, 2, 3, 35};
    for (size_t s = 0; s < 3; s++) {
        for (AccelKernelType type = ACCEL_LINEAR; type <= ACCEL_SIGMOID; type++) {
            for (size_t r = 0; r < 4; r++) {
                Machine machine;
                machine_init(&machine, &shapes[s], type, 2 + (r + type) % 3, rows[r]);
                assert_exact(&machine);
            }
        }
    }
}

static void distant_rows_lose_no_digits(void **state)
{
    (void)state;
    for (size_t rows = 1; rows < 50; rows += 40) {
        Machine machine;
        machine_init(&machine, &(SampleShape){"", 70, 4, 1, VALUES_REAL, false}, ACCEL_RBF, 3,
                     rows);
        const AccelMatrix *both[] = {&machine.functions.vectors, &machine.rows};
        for (size_t m = 0; m < 2; m++)
            for (size_t r = 0; r < both[m]->rows; r += 2)
                ((double *)both[m]->value)[both[m]->start[r]] += 1.7e9;
        assert_exact(&machine);
    }
}

static void signs_are_those_of_float64_on_any_device(void **state)
{
    (void)state;
    Machine machine;
    machine_init(&machine, &(SampleShape){"", 600, 9, 1, VALUES_REAL, false}, ACCEL_RBF, 2, 700);
    double *exact = decide(&machine, NULL, DECIDE_VALUES);
    machine.rho[0] += exact[5] - 1e-10; /* far closer to the boundary than float32 can tell */
    free(exact);
    exact = decide(&machine, NULL, DECIDE_VALUES);

    Accel *devices[] = {open_device(), open_liar()};
    for (size_t d = 0; d < 2; d++) {
        double *values = decide(&machine, devices[d], DECIDE_SIGNS);
        size_t rounded = 0;
        for (size_t r = 0; r < machine.rows.rows; r++) {
            assert_near(values[r], exact[r], r == 5 ? 1e-12 : 1e-4);
            rounded += fabs(values[r] - exact[r]) > 1e-12;
        }
        assert_true(d == 0 ? rounded > machine.rows.rows / 2 : rounded == 0);
        free(values);
        accel_close(devices[d]);
    }
    free(exact);
    machine_clear(&machine);
}

static void assert_device_is_trusted(const Machine *machine)
{
    Accel *devices[] = {open_cpu(NULL), open_device()};
    double *exact = decide(machine, NULL, DECIDE_VALUES);
    for (size_t d = 0; d < 2; d++) {
        double *values = decide(machine, devices[d], DECIDE_SIGNS);
        size_t rounded = 0;
        for (size_t r = 0; r < machine->rows.rows; r++) {
            assert_near(values[r], exact[r], 1e-4);
            rounded += fabs(values[r] - exact[r]) > 1e-12;
        }
        assert_true(rounded > 0); /* the host did not start again */
        free(values);
        accel_close(devices[d]);
    }
    free(exact);
}

static void a_device_takes_rows_that_lack_most_of_the_vectors_columns(void **state)
{
    (void)state;
    Machine machine;
    machine_init(&machine, &(SampleShape){"", 512, 33000, 0.0015, VALUES_REAL, false}, ACCEL_RBF, 2,
                 512);
    assert_device_is_trusted(&machine);
    machine_clear(&machine);
}

static void a_device_takes_dense_rows_in_any_precisions(void **state)
{
    (void)state;
    Machine sparse;
    machine_init(&sparse, &(SampleShape){"", 600, 9, 1, VALUES_REAL, false}, ACCEL_RBF, 2, 700);
    for (int floats = 0; floats < 4; floats++) {
        Machine dense = sparse;
        dense.functions.vectors = sample_dense(&sparse.functions.vectors, floats % 2);
        dense.rows = sample_dense(&sparse.rows, floats / 2);
        assert_device_is_trusted(&dense);
        sample_free(&dense.functions.vectors);
        sample_free(&dense.rows);
    }
    machine_clear(&sparse);
}

/* As in a model with a wide kernel, whose vectors rest at their bounds. */
static void long_runs_of_one_sign_do_not_discredit_the_device(void **state)
{
    (void)state;
    Machine machine;
    machine_init(&machine, &(SampleShape){"", 4000, 9, 1, VALUES_REAL, false}, ACCEL_RBF, 2, 700);
    machine.functions.kernel.gamma /= 100;
    for (size_t v = 0; v < 4000; v++)
        ((double *)machine.functions.coef)[v] = v < 2000 ? 1 : -1;
    Accel *devices[] = {open_cpu(NULL), open_device()};
    double *exact = decide(&machine, NULL, DECIDE_VALUES);
    for (size_t d = 0; d < 2; d++) {
        double *values = decide(&machine, devices[d], DECIDE_SIGNS);
        assert_true(fabs(values[1] - exact[1]) > 1e-12); /* the host did not start again */
        free(values);
        accel_close(devices[d]);
    }
    free(exact);
    machine_clear(&machine);
}

/* Puts the boundary between a row's true sum and one that is off by `error`. */
static void assert_sign_survives(Machine *machine, size_t row, double error)
{
    machine->rho[0] = two_class_sum(machine, row) + error / 10;
    Accel *devices[] = {open_cpu(NULL), open_device()};
    for (size_t d = 0; d < 2; d++) {
        double *values = decide(machine, devices[d], DECIDE_SIGNS);
        assert_int_equal(values[row] > 0, error < 0);
        free(values);
        accel_close(devices[d]);
    }
    machine_clear(machine);
}

/* Each class has columns of its own, so the errors of taking the values as flags all add up. */
static void values_that_are_nearly_flags_keep_their_sign(void **state)
{
    (void)state;
    const size_t vectors = 8000, half = 60;
    Machine machine;
    machine_init(&machine, &(SampleShape){"", vectors, half, 0.6, VALUES_BINARY, false}, ACCEL_POLY,
                 2, 600);
    AccelMatrix *x = &machine.functions.vectors, *z = &machine.rows;
    for (uint64_t at = x->start[vectors / 2]; at < x->start[vectors]; at++)
        ((uint32_t *)x->column)[at] += half;
    for (size_t v = 0; v < vectors; v++)
        ((double *)machine.functions.coef)[v] = v < vectors / 2 ? 1e-4 : -1e-4;
    for (uint64_t at = z->start[0]; at < z->start[z->rows]; at++)
        ((uint32_t *)z->column)[at] *= 2;
    x->columns *= 2;
    z->columns *= 2;
    machine.functions.kernel.degree = 1;

    double as_flags = two_class_sum(&machine, 1);
    for (uint64_t at = z->start[1]; at < z->start[2]; at++)
        ((double *)z->value)[at] += z->column[at] < half ? 5e-6 : -5e-6;
    assert_sign_survives(&machine, 1, as_flags - two_class_sum(&machine, 1));
}

/* The sigmoid would turn an infinite product into 1, which looks like any other value. */
static void a_product_too_large_for_float32_keeps_its_sign(void **state)
{
    (void)state;
    Machine machine;
    machine_init(&machine, &(SampleShape){"", 600, 9, 1, VALUES_REAL, false}, ACCEL_SIGMOID, 2,
                 600);
    const AccelMatrix *x = &machine.functions.vectors, *z = &machine.rows;
    ((double *)x->value)[x->start[0]] = ((double *)z->value)[z->start[1]] = 2e19;
    ((double *)machine.functions.coef)[0] = 1;
    machine.functions.kernel.gamma = 1e-39;
    assert_sign_survives(&machine, 1, 0.4);
}

static void the_self_test_catches_a_wrong_device(void **state)
{
    (void)state;
    Fault fault;
    Accel *sound = open_cpu(NULL), *liar = open_liar();
    assert_true(device_self_test(sound, &fault));
    assert_false(device_self_test(liar, &fault));
    assert_string_equal(fault.code, "self_test_failed");
    accel_close(sound);
    accel_close(liar);
}

static void the_audit_catches_a_wrong_device(void **state)
{
    (void)state;
    Trial trial =
        trial_new(&(SampleShape){"", 30, 4, 1, VALUES_REAL, false}, SVM_C_SVC, ACCEL_RBF, 1);
    Accel *liar = open_liar();
    Fit fit;
    Fault fault;
    assert_false(trial_run(&trial, liar, NULL, &fit, &fault));
    assert_string_equal(fault.code, "audit_failed");
    assert_int_equal(fault.kind, FAULT_DEVICE);
    accel_close(liar);
    trial_free(&trial);
}

int main(int argc, char **argv)
{
    (void)argc;
    host_limit_spinning(argv);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(values_match_the_definition),
        cmocka_unit_test(distant_rows_lose_no_digits),
        cmocka_unit_test(signs_are_those_of_float64_on_any_device),
        cmocka_unit_test(a_device_takes_rows_that_lack_most_of_the_vectors_columns),
        cmocka_unit_test(a_device_takes_dense_rows_in_any_precisions),
        cmocka_unit_test(long_runs_of_one_sign_do_not_discredit_the_device),
        cmocka_unit_test(values_that_are_nearly_flags_keep_their_sign),
        cmocka_unit_test(a_product_too_large_for_float32_keeps_its_sign),
        cmocka_unit_test(the_self_test_catches_a_wrong_device),
        cmocka_unit_test(the_audit_catches_a_wrong_device),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
