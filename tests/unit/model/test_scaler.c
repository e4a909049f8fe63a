#include "accel/matrix.h"
#include "tests/unit/model/fixtures.h"

static const uint32_t FIRST_ROWS[] = {0, 1, 2, 3};

/* Learns from the first four rows, and scales all. */
static void assert_scaled(const char *text, Scale method, bool shift_matters, uint32_t column,
                          const double expected[5])
{
    Fault fault;
    g_autoptr(Dataset) dataset = accepted(text);
    ScalerInput input = {&dataset->x, FIRST_ROWS, 4, .shift_matters = shift_matters};
    g_auto(Scaler) scaler = {0};
    g_auto(Matrix) scaled = {0};
    assert_true(scaler_fit(&scaler, method, &input, &fault));
    assert_true(scaler_apply(&scaler, &dataset->x, &scaled, &fault));
    AccelMatrix x = matrix_view(&scaled);
    for (size_t row = 0; row < x.rows; row++)
        assert_near(row_value(&x, row, column), expected[row], 1e-12);
}

TEST(columns_are_scaled_by_the_given_rows_alone)
{
    const char *text = "0 1:1700000001 2:7 3:4\n"
                       "0 1:1700000001 2:7 3:4\n"
                       "0 1:1700000003 2:7\n"
                       "0 1:1700000003 2:7 4:-8\n"
                       "0 1:1700000009 2:8 3:6 2000000000:5\n";
    assert_scaled(text, SCALE_STANDARD, false, 1, (double[]){-1, -1, 1, 1, 7});
    assert_scaled(text, SCALE_MINMAX, false, 1, (double[]){0, 0, 1, 1, 4});
    assert_scaled(text, SCALE_STANDARD, false, 2, (double[]){0, 0, 0, 0, 1});
    assert_scaled(text, SCALE_STANDARD, false, 3, (double[]){1, 1, -1, -1, 2});
    assert_scaled(text, SCALE_STANDARD, true, 2000000000, (double[]){0, 0, 0, 0, 5});
    /* A sparse column stays sparse where that leaves the model the same. */
    assert_scaled(text, SCALE_MINMAX, false, 4, (double[]){0, 0, 0, -1, 0});
    assert_scaled(text, SCALE_MINMAX, true, 4, (double[]){1, 1, 1, 0, 1});
}

TEST(extreme_values_scale)
{
    const char *text = "0 1:1e300 2:1e-300\n0 1:1e300 2:1e-300\n0 1:3e300\n0 1:3e300\n0 1:2e300\n";
    assert_scaled(text, SCALE_STANDARD, false, 1, (double[]){-1, -1, 1, 1, 0});
    assert_scaled(text, SCALE_STANDARD, false, 2, (double[]){1, 1, -1, -1, -1});
}

TEST(columns_are_found_among_gaps)
{
    static const uint32_t COLUMNS[] = {2, 3, 4, 9, 10, 30};
    size_t count = G_N_ELEMENTS(COLUMNS), next = 0;
    for (uint32_t column = 0; column < 33; column++) {
        bool listed = next < count && COLUMNS[next] == column;
        assert_int_equal(columns_find(COLUMNS, count, column), listed ? next : count);
        next += listed;
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(columns_are_scaled_by_the_given_rows_alone),
        cmocka_unit_test(extreme_values_scale),
        cmocka_unit_test(columns_are_found_among_gaps),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
