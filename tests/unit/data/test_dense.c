/* The form in which a dataset's rows are stored, which changes nothing else about it. */
#include "tests/unit/data/checks.h"

#include "core/base/matrix.h"
#include "core/data/statistics.h"
#include "core/prepare/encoder.h"

typedef enum {
    SPARSE,
    FLOATS,
    DOUBLES
} Form;

static Form form_of(const AccelMatrix *x)
{
    return !matrix_is_dense(x) ? SPARSE : x->value32 ? FLOATS : DOUBLES;
}

static Form form_of_text(const char *text)
{
    g_autoptr(Dataset) dataset = accepted(text);
    return form_of(&dataset->x);
}

TEST(filled_rows_are_dense_and_are_floats_only_without_loss)
{
    assert_int_equal(form_of_text("1 1:0.5 2:3\n1 1:16777216 2:-1\n"), FLOATS);
    assert_int_equal(form_of_text("1 1:0.5 2:3\n1 1:16777217 2:-1\n"), DOUBLES);
    assert_int_equal(form_of_text("1 1:1e300\n"), DOUBLES);
    assert_int_equal(form_of_text("1 0:0.1 2:1\n1 1:1 2:1\n"), DOUBLES);
    assert_int_equal(form_of_text("1 0:0.1 2:1\n1 1:1 2:0\n"), SPARSE);
    assert_int_equal(form_of_text("1\n"), SPARSE);
    assert_int_equal(form_of_text("[[1, 0, 2]]"), FLOATS);
    assert_int_equal(form_of_text("a,b\n1.5,x\n,y\n2,x\n"), FLOATS);
}

#define WIDTH 150

/* Three in five values are floats other than zero. Column 0 is constant, and column 1 empty. */
static double *random_values(size_t rows)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(rows);
    double *values = g_new0(double, rows *WIDTH);
    for (size_t at = 0; at < rows * WIDTH; at++)
        if (at % WIDTH == 0)
            values[at] = 7;
        else if (at % WIDTH > 1 && g_rand_int_range(random, 0, 5) < 3)
            values[at] = (float)g_rand_double_range(random, -1, (double)(at % WIDTH));
    return values;
}

static Dataset *from_array(const double *values, size_t rows, const char *directory)
{
    g_autoptr(GString) file = g_string_new_len("\223NUMPY\1\0\166\0", 10);
    g_string_append_printf(file, "{'descr': '<f8', 'fortran_order': False, 'shape': (%*zu, %d)}\n",
                           59, rows, WIDTH);
    g_string_append_len(file, (const char *)values, (gssize)(rows * WIDTH * sizeof *values));
    return accepted_as(file->str, file->len, (DatasetOptions){.directory = directory});
}

static Dataset *from_text(const double *values, size_t rows, const char *directory)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t at = 0; at < rows * WIDTH; at++)
        g_string_append_printf(text, "%zu:%.17g%c", at % WIDTH + 1, values[at],
                               (at + 1) % WIDTH ? ' ' : '\n');
    return accepted_as(text->str, text->len, (DatasetOptions){.directory = directory});
}

static void assert_stored_as(const double *values, size_t rows, Form array_form, Form text_form)
{
    g_autoptr(Dataset) array = from_array(values, rows, g_get_tmp_dir());
    g_autoptr(Dataset) text = from_text(values, rows, g_get_tmp_dir());
    assert_int_equal(form_of(&array->x), array_form);
    assert_int_equal(form_of(&text->x), text_form);
    assert_true(dataset_verify(array, &(Fault){0}) && dataset_verify(text, &(Fault){0}));
    assert_same_rows(array, text);
    for (size_t at = 0; at < rows * WIDTH; at++)
        assert_true(row_value(&array->x, at / WIDTH, at % WIDTH + 1) == values[at]);

    g_autoptr(GBytes) of_array = statistics_gather(array, &(Fault){0}),
                      of_text = statistics_gather(text, &(Fault){0});
    assert_true(g_bytes_equal(of_array, of_text));
}

TEST(rows_that_outgrow_memory_change_form_without_loss)
{
    const size_t rows = 1600;
    g_autofree double *values = random_values(rows);
    assert_stored_as(values, rows, FLOATS, SPARSE);
    values[rows * WIDTH - 1] = 0.1;
    assert_stored_as(values, rows, SPARSE, SPARSE);
    for (size_t at = 0; at < rows * WIDTH; at += 2)
        values[at] += 1;
    assert_stored_as(values, rows, DOUBLES, DOUBLES);
}

static void assert_same_values(const AccelMatrix *a, const AccelMatrix *b)
{
    assert_int_equal(a->rows, b->rows);
    assert_int_equal(a->columns, b->columns);
    for (size_t row = 0; row < a->rows; row++)
        for (size_t column = 0; column < a->columns; column++)
            assert_true(row_value(a, row, column) == row_value(b, row, column));
}

TEST(scaling_keeps_rows_dense_and_gives_the_same_bits)
{
    enum {
        ROWS = 200,
        TAKEN = 90
    };
    g_autofree double *values = random_values(ROWS);
    g_autoptr(Dataset) dense = from_array(values, ROWS, NULL);
    g_autoptr(Dataset) sparse = from_text(values, ROWS, NULL);
    uint32_t rows[TAKEN];
    double weight[ROWS];
    for (size_t row = 0; row < ROWS; row++) {
        rows[row % TAKEN] = row * 7 % ROWS;
        weight[row] = 1 / (1.0 + (double)(row % 11));
    }
    for (Scale method = SCALE_STANDARD; method <= SCALE_MINMAX; method++) {
        Fault fault;
        g_auto(Scaler) ours = {0}, theirs = {0};
        g_auto(Matrix) a = {0}, b = {0};
        ScalerInput input = {&dense->x, rows, TAKEN, .weight = weight};
        assert_true(scaler_fit(&ours, method, &input, &fault));
        input.x = &sparse->x;
        assert_true(scaler_fit(&theirs, method, &input, &fault) && scaler_equal(&ours, &theirs));
        assert_true(scaler_apply(&ours, &dense->x, &a, &fault) &&
                    scaler_apply(&ours, &sparse->x, &b, &fault));
        AccelMatrix scaled = matrix_view(&a), expected = matrix_view(&b);
        assert_int_equal(form_of(&scaled), DOUBLES);
        assert_same_values(&scaled, &expected);
    }
}

TEST(scaling_dense_rows_notices_what_they_lack_and_what_overflows)
{
    Fault fault;
    g_auto(Matrix) scaled = {0};
    g_autoptr(Dataset) rows = accepted("1:4 2:1e300\n");
    Scaler scaler = {SCALE_STANDARD, 2, (uint32_t[]){1, 3}, (double[]){1, 5}, (double[]){2, 2}};
    assert_true(scaler_apply(&scaler, &rows->x, &scaled, &fault));
    AccelMatrix x = matrix_view(&scaled);
    assert_true(row_value(&x, 0, 1) == 6 && row_value(&x, 0, 3) == -10);

    scaler = (Scaler){SCALE_STANDARD, 1, (uint32_t[]){2}, (double[]){0}, (double[]){1e10}};
    assert_false(scaler_apply(&scaler, &rows->x, &scaled, &fault));
    assert_non_null(strstr(fault.message, "1e+300 of feature 2"));
}

/* Returns whether the rows were borrowed. */
static bool encodes_to(const char *text, const AccelMatrix *expected)
{
    Fault fault;
    g_autoptr(Dataset) table = accepted(text);
    g_auto(Matrix) encoded = {0};
    Encoder encoder;
    ScalerInput input = {&table->x, (uint32_t[]){0, 1, 2, 3}, .count = 4};
    assert_true(encoder_fit(&encoder, table, NULL, &input, &fault) &&
                encoder_apply(&encoder, &table->x, NULL, &encoded, &fault));
    encoder_clear(&encoder);
    AccelMatrix x = matrix_view(&encoded);
    assert_true(matrix_is_dense(&x));
    assert_same_values(&x, expected);
    return x.value32 && x.value32 == table->x.value32;
}

TEST(a_table_of_numbers_is_copied_only_to_fill_it_in)
{
    const AccelMatrix x = {4, 3, .value = (double[]){1.5, 4, 2.5, 4, 3.5, 0, 2.5, 9},
                           .first_column = 1};
    assert_true(encodes_to("a,b\n1.5,4\n2.5,4\n3.5,0\n2.5,9\n", &x));
    assert_false(encodes_to("a,b\n1.5,4\n,4\n3.5,0\n,9\n", &x));
}

TEST(a_file_of_version_2_opens)
{
    Fault fault;
    g_autoptr(Dataset) stored = dataset_open(INPUTS "/version2.dataset", &fault);
    assert_true(stored && dataset_verify(stored, &fault));
    g_autoptr(Dataset) today = accepted("a 1:0.5 2:3\nb 1:-1 2:0.25\na 2:2\n");
    assert_int_equal(form_of(&stored->x), SPARSE);
    assert_same_rows(stored, today);
    g_autoptr(GBytes) gathered = statistics_gather(today, &(Fault){0});
    assert_memory_equal(dataset_statistics(stored, &fault), g_bytes_get_data(gathered, NULL),
                        g_bytes_get_size(gathered));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(filled_rows_are_dense_and_are_floats_only_without_loss),
        cmocka_unit_test(rows_that_outgrow_memory_change_form_without_loss),
        cmocka_unit_test(scaling_keeps_rows_dense_and_gives_the_same_bits),
        cmocka_unit_test(scaling_dense_rows_notices_what_they_lack_and_what_overflows),
        cmocka_unit_test(a_table_of_numbers_is_copied_only_to_fill_it_in),
        cmocka_unit_test(a_file_of_version_2_opens),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
