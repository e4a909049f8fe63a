/* The host's float64 sums against the kernel's definition. */
#include <float.h>
#include <stdlib.h>

#include "accel/matrix.h"
#include "core/base/random.h"
#include "core/gram/decay_table.h"
#include "core/gram/exact.h"
#include "core/gram/kernel_functions.h"
#include "tests/unit/solver/fixture.h"

enum {
    VECTORS = 299,
    ROWS = 37,
};

static void assert_sums(const AccelMatrix *x, const AccelKernel *kernel, size_t count)
{
    Random random = {count};
    double norm[VECTORS], coef[VECTORS], sums[2][ROWS];
    uint32_t vectors[VECTORS], rows[ROWS];
    for (size_t v = 0; v < VECTORS; v++) {
        norm[v] = row_norm(x, v);
        coef[v] = random_unit(&random) - 0.5;
        vectors[v] = rows[v % ROWS] = random_below(&random, VECTORS);
    }
    const Expansion expansion = {x, norm, vectors, coef, .outputs = 1};
    assert_true(exact_sums(kernel, &expansion, VECTORS, rows, count, 1, sums[0]));
    assert_true(exact_sums(kernel, &expansion, VECTORS, rows, count, 3, sums[1]));
    assert_memory_equal(sums[0], sums[1], count * sizeof(double));
    for (size_t r = 0; r < count; r++) {
        double sum = 0, size = 0;
        for (size_t v = 0; v < VECTORS; v++) {
            double term = coef[v] * reference_kernel(kernel, x, vectors[v], x, rows[r]);
            sum += term;
            size += fabs(term);
        }
        assert_near(sums[0][r], sum, 1e-13 * size);
    }
}

static void sums_match_the_definition_at_any_thread_count(void **state)
{
    (void)state;
    const SampleShape shapes[] = {
        {"full", VECTORS, 13, 1, VALUES_REAL, false},
        {"holes", VECTORS, 21, 0.8, VALUES_REAL, false},
        {"sparse", VECTORS, 40, 0.2, VALUES_REAL, true},
    };
    for (size_t s = 0; s < sizeof shapes / sizeof *shapes; s++) {
        AccelMatrix forms[3] = {sample_matrix(&shapes[s], s)};
        forms[1] = sample_dense(&forms[0], false);
        forms[2] = sample_dense(&forms[0], true);
        for (size_t f = 0; f < 3; f++) {
            for (AccelKernelType type = ACCEL_LINEAR; type <= ACCEL_SIGMOID; type++) {
                AccelKernel kernel = sample_kernel(type, &forms[f]);
                assert_sums(&forms[f], &kernel, (type + f) % 2 ? ROWS : 1 + type);
            }
            /* So narrow that only some blocks of vectors can take the table. */
            AccelKernel narrow = sample_kernel(ACCEL_RBF, &forms[f]);
            narrow.gamma *= 60;
            assert_sums(&forms[f], &narrow, ROWS);
            sample_free(&forms[f]);
        }
    }
}

/* With one vector, each sum is a single kernel value. */
static void kernel_values_have_fourteen_places_and_tiny_ones_seven_digits(void **state)
{
    (void)state;
    enum {
        POINTS = 5000
    };
    double *at = sample_alloc(POINTS, sizeof *at), *values = sample_alloc(POINTS, sizeof *values);
    double *norm = sample_alloc(POINTS, sizeof *norm);
    uint32_t *rows = sample_alloc(POINTS, sizeof *rows);
    for (size_t p = 0; p < POINTS; p++) {
        at[p] = 13.3 * (double)p / POINTS;
        norm[p] = at[p] * at[p];
        rows[p] = p;
    }
    const AccelMatrix x = {POINTS, 1, .value = at};
    for (uint32_t vector = 0; vector < POINTS; vector += 97) {
        const Expansion one = {&x, norm, &vector, &(double){1}, .outputs = 1};
        assert_true(
            exact_sums(&(AccelKernel){ACCEL_RBF, .gamma = 1}, &one, 1, rows, POINTS, 1, values));
        for (size_t p = 0; p < POINTS; p++) {
            double value = exp(-pow(at[p] - at[vector], 2));
            assert_near(values[p], value,
                        DECAY_ERROR + value * 4 * DBL_EPSILON * (norm[p] + norm[vector]));
            assert_near(values[p] / value, 1, 2e-7);
        }
    }
    free(at);
    free(values);
    free(norm);
    free(rows);
}

/* A row has some numbers, a few of them 0, and then a flag for each category that it has. */
static AccelMatrix draw_table(size_t rows, size_t numbers, size_t categories, Random *random)
{
    const size_t levels = 7, columns = numbers + categories * levels;
    double *values = sample_alloc(rows * columns, sizeof *values);
    for (double *row = values; row < values + rows * columns; row += columns) {
        for (size_t n = 0; n < numbers; n++)
            row[n] = random_below(random, 9) ? random_unit(random) - 0.5 : 0;
        for (size_t c = 0; c < categories; c++)
            row[numbers + c * levels + random_below(random, levels)] =
                random_below(random, 9) ? 1 + (double)c / 4 : 0;
    }
    return (AccelMatrix){rows, columns, .value = values};
}

static void a_tables_patterns_give_the_sums_of_its_vectors(void **state)
{
    (void)state;
    enum {
        TABLE_ROWS = 1999,
        OUTPUTS = 2,
    };
    const AccelKernel kernel = {ACCEL_RBF, .gamma = 0.1};
    for (size_t categories = 2; categories <= 8; categories += 3) {
        Random random = {categories};
        AccelMatrix x = draw_table(TABLE_ROWS, categories % 4, categories, &random);
        double norm[TABLE_ROWS], coef[TABLE_ROWS * OUTPUTS], sums[OUTPUTS][EXACT_ROWS] = {0};
        uint32_t rows[EXACT_ROWS];
        for (size_t v = 0; v < TABLE_ROWS; v++) {
            norm[v] = row_norm(&x, v);
            coef[v * OUTPUTS] = coef[v * OUTPUTS + 1] = random_unit(&random);
            rows[v % EXACT_ROWS] = v;
        }
        PatternTable table = {0};
        patterns_find(&table, &x, matrix_nonzeros(&x));
        assert_int_equal(table.width, categories % 4);
        assert_in_range(table.groups, 1 + categories / 4, categories / 2 + 1);

        ExactPanel panel = exact_panel(&kernel, &(ColumnMap){0}, x.columns);
        assert_true(exact_fill(&panel, &x, rows, 11));
        exact_meet_patterns(&panel, &table);
        exact_sum(&panel, &(Expansion){&x, norm, NULL, coef, .outputs = OUTPUTS}, 3, TABLE_ROWS,
                  sums);
        for (size_t r = 0; r < panel.count; r++) {
            double sum = 0;
            for (size_t v = 3; v < TABLE_ROWS; v++)
                sum += coef[v * OUTPUTS + 1] * reference_kernel(&kernel, &x, v, &x, rows[r]);
            assert_near(sums[1][r], sum, 1e-13 * sum);
        }
        exact_panel_clear(&panel);
        patterns_clear(&table);
        sample_free(&x);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sums_match_the_definition_at_any_thread_count),
        cmocka_unit_test(kernel_values_have_fourteen_places_and_tiny_ones_seven_digits),
        cmocka_unit_test(a_tables_patterns_give_the_sums_of_its_vectors),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
