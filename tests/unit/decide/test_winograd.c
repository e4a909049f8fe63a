/* Sums by Winograd's products against the kernel's definition. They run wherever AVX-512 does,
 * whether or not the processor gains by them. */
#include <stdlib.h>

#include "accel/matrix.h"
#include "core/base/random.h"
#include "core/gram/exact.h"
#include "core/gram/kernel_functions.h"
#include "tests/unit/solver/fixture.h"

enum {
    VECTORS = 107,
    FIRST_VECTOR = 5, /* as for a later class */
    ROWS = 29,
    MOST_OUTPUTS = 3,
};

/* Returns whether the sums, which must be right either way, were taken by Winograd's products. */
static bool assert_sums(const AccelKernel *rbf, const AccelMatrix *x, const AccelMatrix *z,
                        size_t outputs)
{
    Random random = {x->columns};
    double norm[VECTORS], coef[VECTORS * MOST_OUTPUTS], sums[MOST_OUTPUTS][EXACT_ROWS] = {0};
    uint32_t rows[ROWS];
    for (size_t v = 0; v < VECTORS; v++)
        norm[v] = row_norm(x, v);
    for (size_t c = 0; c < VECTORS * outputs; c++)
        coef[c] = random_unit(&random) - 0.5;
    for (size_t r = 0; r < ROWS; r++)
        rows[r] = r;

    WinogradTerms prepared = {0};
    winograd_prepare(&prepared, rbf, x, norm);
    ExactPanel panel = exact_panel(rbf, &(ColumnMap){0}, x->columns);
    assert_true(exact_fill(&panel, z, rows, ROWS));
    if (prepared.terms)
        exact_meet_winograd(&panel, &prepared);
    exact_sum(&panel, &(Expansion){x, norm, NULL, coef, .outputs = outputs}, FIRST_VECTOR, VECTORS,
              sums);
    for (size_t o = 0; o < outputs; o++) {
        for (size_t r = 0; r < ROWS; r++) {
            double sum = 0, size = 0;
            for (size_t v = FIRST_VECTOR; v < VECTORS; v++) {
                double term = coef[v * outputs + o] * reference_kernel(rbf, x, v, z, r);
                sum += term;
                size += fabs(term);
            }
            assert_near(sums[o][r], sum, 1e-13 * size);
        }
    }
    bool taken = panel.winograd;
    exact_panel_clear(&panel);
    free(prepared.terms);
    return taken;
}

/* Dense values of up to `size`, from a column on. */
static AccelMatrix draw(size_t rows, size_t first_column, size_t columns, double size)
{
    Random random = {rows + columns};
    size_t count = rows * (columns - first_column);
    double *values = sample_alloc(count, sizeof *values);
    for (size_t at = 0; at < count; at++)
        values[at] = size * (2 * random_unit(&random) - 1);
    return (AccelMatrix){rows, columns, .value = values, .first_column = first_column};
}

static void need_avx512(void)
{
    setenv("SVMPOOL_WINOGRAD", "1", true);
    if (!winograd_chosen())
        skip();
}

static void any_width_and_form_of_vectors_gives_the_definitions_sums(void **state)
{
    (void)state;
    need_avx512();
    for (size_t columns = 1; columns < 300; columns += 1 + columns / 9 * 7) {
        const SampleShape shape = {"holes",     VECTORS, columns, columns % 2 ? 1 : 0.8,
                                   VALUES_REAL, false};
        AccelMatrix forms[3] = {sample_matrix(&shape, columns)};
        forms[1] = sample_dense(&forms[0], false);
        forms[2] = sample_dense(&forms[0], true);
        AccelMatrix z = draw(ROWS, 0, forms[0].columns, 1);
        for (size_t f = 0; f < 3; f++) {
            AccelKernel rbf = sample_kernel(ACCEL_RBF, &forms[f]);
            assert_true(assert_sums(&rbf, &forms[f], &z, 1 + (columns + f) % MOST_OUTPUTS));
            sample_free(&forms[f]);
        }
        sample_free(&z);
    }
}

static void rows_may_have_columns_before_and_after_the_vectors(void **state)
{
    (void)state;
    need_avx512();
    for (size_t first_column = 1; first_column <= TRIPLE + 1; first_column++) {
        AccelMatrix x = draw(VECTORS, first_column, 12, 1), z = draw(ROWS, 0, 14, 1);
        assert_true(assert_sums(&(AccelKernel){ACCEL_RBF, .gamma = 0.2}, &x, &z, 1));
        sample_free(&x);
        sample_free(&z);
    }
}

static void a_vector_of_any_length_spoils_no_sum(void **state)
{
    (void)state;
    need_avx512();
    AccelMatrix x = draw(VECTORS, 0, 9, 1), z = draw(ROWS, 0, 9, 1);
    double *outlier = (double *)dense_row(&x, VECTORS / 2);
    for (int power = 0; power < 400; power += 1 + power / 4) {
        for (size_t c = 0; c < x.columns; c++)
            outlier[c] = fmin(pow(10, power), 1e308) * (c % 2 ? 1 : 0.7);
        assert_int_equal(
            assert_sums(&(AccelKernel){ACCEL_RBF, .gamma = power % 2 ? 0.01 : 0.3}, &x, &z, 1),
            power < 150);
    }
    sample_free(&x);
    sample_free(&z);
}

static void the_unit_does_not_matter_short_of_overflow(void **state)
{
    (void)state;
    need_avx512();
    for (int power = -500; power <= 500; power += abs(power) < 10 ? 1 : 10) {
        double size = ldexp(1, power);
        AccelMatrix x = draw(VECTORS, 0, 9, size), z = draw(ROWS, 0, 9, size);
        bool taken = assert_sums(&(AccelKernel){ACCEL_RBF, .gamma = 0.3 / size / size}, &x, &z, 1);
        assert_int_equal(taken, power < 500);
        sample_free(&x);
        sample_free(&z);
    }
}

static void rows_far_from_zero_take_the_plain_sums(void **state)
{
    (void)state;
    need_avx512();
    AccelMatrix both[] = {draw(VECTORS, 0, 9, 1), draw(ROWS, 0, 9, 1)};
    for (AccelMatrix *x = both; x < both + 2; x++)
        for (size_t row = 0; row < x->rows; row++)
            *(double *)dense_row(x, row) += 1e6;
    assert_false(assert_sums(&(AccelKernel){ACCEL_RBF, .gamma = 0.3}, &both[0], &both[1], 1));
    sample_free(&both[0]);
    sample_free(&both[1]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_width_and_form_of_vectors_gives_the_definitions_sums),
        cmocka_unit_test(rows_may_have_columns_before_and_after_the_vectors),
        cmocka_unit_test(a_vector_of_any_length_spoils_no_sum),
        cmocka_unit_test(the_unit_does_not_matter_short_of_overflow),
        cmocka_unit_test(rows_far_from_zero_take_the_plain_sums),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
