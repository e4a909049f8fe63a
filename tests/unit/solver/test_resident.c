/* Support vectors that stay on the CPU between batches, in each of its layouts. */
#include <stdlib.h>

#include "accel/host.h"
#include "accel/matrix.h"
#include "accel/resident.h"
#include "tests/unit/solver/machine.h"

enum {
    VECTORS = 530,
    ROWS = 150,
    MOST_BYTES = 64 << 20,
};

static const SampleShape SHAPES[] = {
    {"flags", VECTORS, 120, 0.1, VALUES_BINARY, false},
    {"bytes", VECTORS, 12, 1, VALUES_BYTES, false},
    {"pixels", VECTORS, 90, 0.15, VALUES_PIXELS, false},
    {"narrow", VECTORS, 7, 1, VALUES_REAL, false},
    {"sparse", VECTORS, 60, 0.1, VALUES_REAL, false},
    {"words", VECTORS, 2500, 0.01, VALUES_REAL, true},
};
static const SampleShape *const SHAPES_END = SHAPES + sizeof SHAPES / sizeof *SHAPES;

/* Every tenth coefficient is 0. */
static void two_classes_init(Machine *machine, const SampleShape *shape, AccelKernelType type)
{
    machine_init(machine, shape, type, 2, ROWS);
    for (size_t v = 0; v < VECTORS; v += 10)
        ((double *)machine->functions.coef)[v] = 0;
}

/* Makes some rows unlike any vector: negative, between whole numbers, or far too large. */
static void spoil_rows(Machine *machine)
{
    const double factors[] = {-1, 0.37, 300};
    const AccelMatrix *z = &machine->rows;
    for (size_t r = 0; r < z->rows; r += 10)
        if (z->start[r] < z->start[r + 1])
            ((double *)z->value)[z->start[r]] *= factors[r % 3];
}

static void sum_in_batches(const Machine *machine, unsigned threads, size_t batch, double *sums)
{
    Accel *cpu = open_cpu(&(AccelOptions){.threads = threads});
    const AccelResident *resident = cpu->plugin->resident;
    AccelError error;
    AccelVectors *vectors =
        resident->keep(cpu->device, &machine->functions.vectors, &machine->functions.kernel,
                       machine->functions.coef, MOST_BYTES, &error);
    assert_non_null(vectors);
    accel_close(cpu); /* the vectors outlive it */
    cpu = open_cpu(&(AccelOptions){.threads = threads});
    uint32_t rows[ROWS];
    for (size_t r = 0; r < ROWS; r++)
        rows[r] = ROWS - 1 - r;
    for (size_t first = 0; first < ROWS; first += batch)
        assert_true(resident->sum(cpu->device, vectors, &machine->rows, rows + first,
                                  smaller(batch, ROWS - first), sums, &error));
    resident->release(vectors);
    accel_close(cpu);
}

static void sums_match_the_definition(void **state)
{
    (void)state;
    for (const SampleShape *shape = SHAPES; shape < SHAPES_END; shape++) {
        for (AccelKernelType type = ACCEL_POLY; type <= ACCEL_SIGMOID; type++) {
            Machine machine;
            two_classes_init(&machine, shape, type);
            double sums[ROWS];
            sum_in_batches(&machine, 2, ROWS, sums);
            for (size_t r = 0; r < ROWS; r++)
                assert_near(sums[r], two_class_sum(&machine, r), 1e-4);
            machine_clear(&machine);
        }
    }
}

static void a_row_that_the_layout_cannot_hold_gets_no_sum(void **state)
{
    (void)state;
    size_t refused = 0;
    for (const SampleShape *shape = SHAPES; shape < SHAPES_END; shape++) {
        Machine machine;
        two_classes_init(&machine, shape, ACCEL_RBF);
        spoil_rows(&machine);
        double sums[ROWS];
        sum_in_batches(&machine, 1, ROWS, sums);
        for (size_t r = 0; r < ROWS; r++) {
            if (isnan(sums[r]) && r % 10 == 0)
                refused++;
            else
                assert_near(sums[r], two_class_sum(&machine, r), 1e-4);
        }
        machine_clear(&machine);
    }
    assert_true(refused > 0);
}

static void a_sum_depends_on_neither_batch_nor_threads(void **state)
{
    (void)state;
    for (const SampleShape *shape = SHAPES; shape < SHAPES_END; shape++) {
        Machine machine;
        two_classes_init(&machine, shape, ACCEL_RBF);
        double whole[ROWS], parts[ROWS];
        sum_in_batches(&machine, 1, ROWS, whole);
        sum_in_batches(&machine, 3, 41, parts);
        assert_memory_equal(whole, parts, sizeof whole);
        machine_clear(&machine);
    }
}

static void vectors_that_outgrow_their_memory_are_refused(void **state)
{
    (void)state;
    Machine machine;
    two_classes_init(&machine, SHAPES, ACCEL_RBF);
    Accel *cpu = open_cpu(NULL);
    AccelError error;
    assert_null(cpu->plugin->resident->keep(cpu->device, &machine.functions.vectors,
                                            &machine.functions.kernel, machine.functions.coef, 4096,
                                            &error));
    assert_int_equal(error.status, ACCEL_TOO_LARGE);
    accel_close(cpu);
    machine_clear(&machine);
}

/* Returns how many values are float32's, so that a test can tell who computed them. */
static size_t assert_signs(const Machine *machine, Accel *accel)
{
    double *exact = decide(machine, NULL, DECIDE_VALUES);
    double *values = decide(machine, accel, DECIDE_SIGNS);
    size_t rounded = 0;
    for (size_t r = 0; r < ROWS; r++) {
        assert_int_equal(values[r] > 0, exact[r] > 0);
        assert_near(values[r], exact[r], 1e-4);
        rounded += fabs(values[r] - exact[r]) > 1e-11;
    }
    free(values);
    free(exact);
    return rounded;
}

static void signs_are_those_of_float64(void **state)
{
    (void)state;
    Accel *cpu = open_cpu(NULL);
    for (const SampleShape *shape = SHAPES; shape < SHAPES_END; shape++) {
        Machine machine;
        two_classes_init(&machine, shape, ACCEL_RBF);
        spoil_rows(&machine);
        for (int side = -1; side <= 1; side += 2) {
            machine.rho[0] = two_class_sum(&machine, 7) + side * 1e-10;
            assert_true(assert_signs(&machine, cpu) > 0);
        }
        machine_clear(&machine);
    }
    accel_close(cpu);
}

/* Eight flags allow so few rows that many are equal. */
static void equal_vectors_and_equal_rows_all_count(void **state)
{
    (void)state;
    Machine machine;
    two_classes_init(&machine, &(SampleShape){"", VECTORS, 8, 0.5, VALUES_BINARY, false},
                     ACCEL_RBF);
    Accel *cpu = open_cpu(NULL);
    assert_true(assert_signs(&machine, cpu) > 0);
    accel_close(cpu);
    machine_clear(&machine);
}

static const AccelResident *honest;

static bool lying_sum(const AccelDevice *device, const AccelVectors *vectors, const AccelMatrix *z,
                      const uint32_t *rows, size_t count, double *sums, AccelError *error)
{
    bool summed = honest->sum(device, vectors, z, rows, count, sums, error);
    sums[rows[0]] += 0.4;
    return summed;
}

static void wrong_sums_are_not_used(void **state)
{
    (void)state;
    Accel *cpu = open_cpu(NULL);
    AccelPlugin liar = *cpu->plugin;
    honest = liar.resident;
    liar.resident = &(AccelResident){honest->keep, honest->release, lying_sum};
    cpu->plugin = &liar;
    Machine machine;
    two_classes_init(&machine, SHAPES, ACCEL_RBF);
    assert_int_equal(assert_signs(&machine, cpu), 0);
    machine_clear(&machine);
    accel_close(cpu);
}

int main(int argc, char **argv)
{
    (void)argc;
    host_limit_spinning(argv);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sums_match_the_definition),
        cmocka_unit_test(a_row_that_the_layout_cannot_hold_gets_no_sum),
        cmocka_unit_test(a_sum_depends_on_neither_batch_nor_threads),
        cmocka_unit_test(vectors_that_outgrow_their_memory_are_refused),
        cmocka_unit_test(signs_are_those_of_float64),
        cmocka_unit_test(equal_vectors_and_equal_rows_all_count),
        cmocka_unit_test(wrong_sums_are_not_used),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
