/* However the same rows are stored, they give the same bits. */
#include <stdlib.h>

#include "accel/host.h"
#include "accel/matrix.h"
#include "core/decide/decider.h"
#include "tests/unit/solver/fixture.h"

static const SampleShape SHAPES[] = {
    {"full", 70, 19, 1, VALUES_REAL, false},
    {"holes", 90, 21, 0.9, VALUES_REAL, false},
    {"half", 80, 12, 0.5, VALUES_REAL, false},
    {"words", 60, 900, 0.01, VALUES_REAL, true},
    {"flags", 90, 9, 0.4, VALUES_BINARY, false},
    {"bytes", 60, 30, 0.7, VALUES_BYTES, false},
    {"kernel matrix", 40, 41, 1, VALUES_KERNEL, false},
};

/* Makes the values floats. A matrix's columns move up by one, as LIBSVM numbers them, and its first
 * feature may move far from zero. */
static void adapt(AccelMatrix *x, const SampleShape *shape, double offset)
{
    bool moved = shape->values != VALUES_KERNEL;
    x->columns += moved;
    for (uint64_t at = x->start[0]; at < x->start[x->rows]; at++) {
        ((double *)x->value)[at] = (float)(x->value[at] + (x->column[at] ? 0 : offset));
        ((uint32_t *)x->column)[at] += moved;
    }
}

static void assert_same_row(const AccelMatrix *x, const AccelMatrix *dense, size_t row)
{
    enum {
        MOST = 1000
    };
    double w[MOST], added[2][MOST] = {0}, copy[MOST];
    float narrow[MOST];
    for (size_t c = 0; c < MOST; c++)
        w[c] = sin((double)c);
    assert_true(row_norm(x, row) == row_norm(dense, row));
    assert_true(row_dot(x, row, w) == row_dot(dense, row, w));
    assert_int_equal(row_nonzeros(dense, row), row_length(x, row));
    row_add(x, row, 1, added[0]);
    row_add(dense, row, 1, added[1]);
    assert_memory_equal(added[0], added[1], sizeof added[0]);

    AccelMatrix alone = matrix_slice(dense, row, 1);
    size_t first = row % (x->columns + 2), count = row * 7 % (x->columns + 3);
    row_to_doubles(&alone, 0, first, count, copy);
    row_to_floats(x, row, first, count, narrow);
    for (size_t c = first; c < first + count; c++)
        assert_true(copy[c - first] == added[0][c] && narrow[c - first] == added[0][c] &&
                    row_value(dense, row, c) == added[0][c]);
}

static void rows_read_alike(void **state)
{
    (void)state;
    for (size_t s = 0; s < sizeof SHAPES / sizeof *SHAPES; s++) {
        AccelMatrix x = sample_matrix(&SHAPES[s], s);
        adapt(&x, &SHAPES[s], 0);
        for (int floats = 0; floats < 2; floats++) {
            AccelMatrix dense = sample_dense(&x, floats);
            for (size_t row = 0; row < x.rows; row++)
                assert_same_row(&x, &dense, row);
            sample_free(&dense);
        }
        sample_free(&x);
    }
}

/* The fit's coefficients, and then its decision values on the training rows. For free(). */
static double *fit_and_decide(const Trial *trial)
{
    size_t rows = trial->x.rows;
    Fit fit = trial_fit(trial);
    double *numbers =
        memcpy(sample_alloc(2 * rows, sizeof(double)), fit.coef, rows * sizeof(double));
    DecisionFunctions functions = {trial->kernel, trial->x,       2, (uint64_t[]){0, rows, rows},
                                   fit.coef,      .rho = &fit.rho};
    Fault fault;
    Decider *decider = decider_new(&functions, &fault);
    assert_true(decider &&
                decider_run(decider, NULL, &trial->x, DECIDE_VALUES, numbers + rows, &fault));
    decider_free(decider);
    fit_clear(&fit);
    return numbers;
}

static void assert_same_results(const SampleShape *shape, AccelKernelType kernel, double offset)
{
    Trial trial = trial_new(shape, SVM_C_SVC, kernel, 3);
    adapt(&trial.x, shape, offset);
    double *expected = fit_and_decide(&trial);
    for (int floats = 0; floats < 2; floats++) {
        Trial twin = trial;
        twin.x = sample_dense(&trial.x, floats);
        double *results = fit_and_decide(&twin);
        assert_memory_equal(results, expected, 2 * trial.x.rows * sizeof *results);
        free(results);
        sample_free(&twin.x);
    }
    free(expected);
    trial_free(&trial);
}

static void fits_and_decisions_are_alike(void **state)
{
    (void)state;
    for (size_t s = 0; s < sizeof SHAPES / sizeof *SHAPES; s++) {
        bool precomputed = SHAPES[s].values == VALUES_KERNEL;
        assert_same_results(&SHAPES[s], precomputed ? ACCEL_PRECOMPUTED : ACCEL_RBF, 0);
        if (SHAPES[s].values == VALUES_REAL)
            assert_same_results(&SHAPES[s], ACCEL_LINEAR, 0);
    }
    assert_same_results(&SHAPES[0], ACCEL_RBF, 1000);
}

int main(int argc, char **argv)
{
    (void)argc;
    host_limit_spinning(argv);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rows_read_alike),
        cmocka_unit_test(fits_and_decisions_are_alike),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
