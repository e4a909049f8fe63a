#include <zlib.h>

#include "core/base/number.h"
#include "core/base/random.h"
#include "core/model/packing.h"
#include "tests/unit/model/fixtures.h"

static double one(G_GNUC_UNUSED Random *random)
{
    return 1;
}

static double pixel(Random *random)
{
    return (double)(1 + random_below(random, 255)) / 255;
}

static double six_digits(Random *random)
{
    char text[32];
    int length = snprintf(text, sizeof text, "%c%zue%d", "+-"[random_below(random, 2)],
                          100000 + random_below(random, 900000), 1 - (int)random_below(random, 24));
    double value;
    assert_true(number_parse(text, text + length, &value));
    return value;
}

static double nine_digits(Random *random)
{
    char text[32];
    snprintf(text, sizeof text, "%.8e",
             ldexp(random_unit(random) - 2, 33 - (int)random_below(random, 79)));
    return g_ascii_strtod(text, NULL) * (random_below(random, 2) ? 1 : -1);
}

static double single(Random *random)
{
    return (float)random_unit(random);
}

static double any_size(Random *random)
{
    return ldexp(1 + random_unit(random), (int)random_below(random, 2090) - 1070);
}

static void assert_packs(double (*draw)(Random *), size_t step, double bytes_per_entry)
{
    const size_t rows = 100, longest = 200;
    Fault fault;
    Random random = {step};
    g_auto(Matrix) matrix = {0}, again = {0};
    assert_true(matrix_restart(&matrix, longest * step, rows, rows * longest, &fault));
    for (size_t row = 0; row < rows; row++) {
        for (size_t e = 0; e < row * 2; e++)
            matrix_append(&matrix, e * step + random_below(&random, step), draw(&random));
        matrix_end_row(&matrix);
    }

    AccelMatrix x = matrix_view(&matrix);
    RowSelection all = {&x, NULL, rows, 1};
    g_autofree uint8_t *bytes = g_malloc(packed_rows_bound(&all));
    SectionReader reader = {bytes, pack_rows(bytes, &all) - bytes};
    assert_true(reader.left <= (bytes_per_entry + 0.25) * matrix.entries);
    assert_true(unpack_rows(&reader, rows, x.columns, &again, &fault));
    assert_int_equal(reader.left, 0);
    assert_memory_equal(again.start, x.start, (rows + 1) * sizeof *x.start);
    assert_memory_equal(again.column, x.column, matrix.entries * sizeof *x.column);
    assert_memory_equal(again.value, x.value, matrix.entries * sizeof *x.value);
}

TEST(vectors_are_stored_narrowly_and_exactly)
{
    assert_packs(one, 9, 1);
    assert_packs(pixel, 5, 2);
    assert_packs(six_digits, 1000, 6);
    assert_packs(nine_digits, 1, 6);
    assert_packs(single, 1, 5);
    assert_packs(any_size, 10000000, 12);
}

/* Returns whether the rows are read where they lie. */
static bool packs_dense(double (*draw)(Random *), size_t first, double bytes_per_value)
{
    const size_t rows = 101, width = 700; /* enough for threads */
    Fault fault;
    Random random = {first};
    g_auto(Matrix) dense = {0}, sparse = {0}, again = {0};
    double *values = matrix_restart_dense(&dense, first, first + width, rows, &fault);
    for (size_t at = 0; at < rows * width; at++)
        values[at] = at % 9 == 8 ? -0.0 : draw(&random);
    AccelMatrix x = matrix_view(&dense);
    assert_true(matrix_restart(&sparse, x.columns, rows, rows * width, &fault));
    for (size_t row = 0; row < rows; row++) {
        matrix_append_entries(&sparse, &x, row);
        matrix_end_row(&sparse);
    }

    AccelMatrix same = matrix_view(&sparse);
    RowSelection all = {&x, NULL, rows, 3}, twin = {&same, NULL, rows, 1};
    g_autofree uint8_t *bytes = g_malloc(packed_rows_bound(&all));
    g_autofree uint8_t *twin_bytes = g_malloc(packed_rows_bound(&twin));
    SectionReader reader = {bytes, pack_rows(bytes, &all) - bytes};
    assert_true(reader.left <= (bytes_per_value + 0.4) * rows * width);
    assert_int_equal(pack_rows(twin_bytes, &twin) - twin_bytes, reader.left);
    assert_memory_equal(bytes, twin_bytes, reader.left);

    assert_true(unpack_rows(&reader, rows, x.columns, &again, &fault));
    AccelMatrix unpacked = matrix_view(&again);
    assert_true(reader.left == 0 && matrix_is_dense(&unpacked) && unpacked.columns == x.columns);
    for (size_t at = 0; at < rows * width; at++)
        assert_true(row_value(&unpacked, at / width, first + at % width) == values[at]);
    return !again.cells;
}

TEST(filled_vectors_are_stored_dense_however_they_are_held)
{
    assert_false(packs_dense(one, 1, 1));
    assert_false(packs_dense(pixel, 0, 1));
    assert_false(packs_dense(six_digits, 1, 4));
    assert_false(packs_dense(nine_digits, 1, 5));
    assert_true(packs_dense(single, 0, 4));
    assert_true(packs_dense(any_size, 1, 8));
}

/* One that has every section. */
static GBytes *full_model(void)
{
    Model draft = {
        .type = SVM_NU_SVC,
        .functions = {.kernel = {ACCEL_POLY, 2, 0.5, 1},
                      .vectors = {3, 4, (uint64_t[]){0, 2, 2, 3}, (uint32_t[]){1, 3, 2},
                                  .value = (double[]){1, 2, 3}},
                      .classes = 3,
                      .class_start = (uint64_t[]){0, 1, 2, 3},
                      .coef = (double[]){1, 0, -1, 2, 0, -2},
                      .rho = (double[]){0.1, 0.2, 0.3}},
        .labels = {.count = 3,
                   .value = (double[]){2, 0, 1},
                   .name = (const char *[]){"c", "", "bé"}},
        .scaler = {SCALE_STANDARD, 2, (uint32_t[]){1, 2}, (double[]){0, 5}, (double[]){2, 3}},
        .base = 1,
        .features = 3,
        .source_row = (uint32_t[]){7, 8, 9},
        .prob_a = (double[]){-1, -2, -3},
        .prob_b = (double[]){0, 1, 2},
    };
    Fault fault;
    return model_encode(&draft, NULL, 1, &fault);
}

TEST(a_model_comes_back_from_its_bytes)
{
    Fault fault;
    g_autoptr(GBytes) bytes = full_model();
    g_autoptr(Model) model = opened(g_bytes_ref(bytes));
    g_autoptr(GBytes) again = model_encode(model, NULL, 1, &fault);
    assert_true(g_bytes_equal(bytes, again));

    json_auto_t *description = model_describe(model);
    assert_json(description,
                "{'type': 'nu_svc', 'kernel': 'poly', 'gamma': 0.5, 'degree': 2, 'coef0': 1,"
                " 'features': 3, 'base': 1, 'scale': 'standard', 'probability': true,"
                " 'support_vectors': 3, 'imported': false, 'classes': ["
                " {'label': 'c', 'support_vectors': 1}, {'label': '', 'support_vectors': 1},"
                " {'label': 'bé', 'support_vectors': 1}]}");
    assert_memory_equal(model->source_row, ((uint32_t[]){7, 8, 9}), 3 * sizeof(uint32_t));
}

static Model *try_open(const void *data, size_t size, Fault *fault)
{
    g_autoptr(GBytes) bytes = g_bytes_new(data, size);
    return model_open(bytes, fault);
}

static void assert_opens_whole(const char *path)
{
    g_autofree char *bytes = NULL;
    size_t size;
    assert_true(g_file_get_contents(path, &bytes, &size, NULL));
    g_autoptr(Model) model = opened(g_bytes_new(bytes, size));
    g_autoptr(Dataset) rows = accepted("a 1:0.5 2:3\nb 1:-1 2:0.25\na 2:2\n");
    const AccelMatrix *vectors = &model->functions.vectors;
    assert_int_equal(vectors->rows, 3);
    for (size_t v = 0; v < vectors->rows; v++)
        for (size_t column = 0; column < vectors->columns; column++)
            assert_true(row_value(vectors, v, column) ==
                        row_value(&rows->x, model->source_row[v], column));
    assert_null(model->fingerprints);
    assert_null(model->sums);
}

TEST(models_of_earlier_versions_open)
{
    assert_opens_whole(INPUTS "/version2.model");
    assert_opens_whole(INPUTS "/version4.model");
}

TEST(any_damage_is_noticed)
{
    size_t size;
    g_autofree uint8_t *data = g_bytes_unref_to_data(full_model(), &size);
    for (size_t i = 0; i < size; i++) {
        Fault fault;
        assert_null(try_open(data, i, &fault));
        assert_fault(&fault, "model_corrupt", "damaged");
        data[i] ^= 0x10;
        assert_null(try_open(data, size, &fault));
        assert_string_equal(fault.code, i / 4 == 2 ? "model_version" : "model_corrupt");
        data[i] ^= 0x10;
    }
}

/* The sanitizers judge what happens to a model that is wrong but has the right checksum. */
TEST(a_model_that_opens_is_safe_to_use)
{
    const size_t checked_from = 16;
    g_autoptr(GBytes) bytes = full_model();
    g_autoptr(Dataset) rows = accepted("c 1:1 3:2\n");
    size_t size = g_bytes_get_size(bytes), refusals = 0, answers = 0;
    Random random = {1};
    for (int trial = 0; trial < 4000; trial++) {
        g_autofree uint8_t *data = g_memdup2(g_bytes_get_data(bytes, NULL), size);
        data[checked_from + random_below(&random, size - checked_from)] =
            random_below(&random, trial % 2 ? 256 : 6);
        uint32_t checksum = crc32_z(0, data + checked_from, size - checked_from);
        memcpy(data + checked_from - sizeof checksum, &checksum, sizeof checksum);

        Fault fault;
        g_autoptr(Model) model = try_open(data, size, &fault);
        g_auto(Prediction) prediction = {0};
        refusals += !model;
        answers += model && model_predict(model, rows, &(PredictOptions){.probabilities = true},
                                          &prediction, &fault);
    }
    assert_true(refusals > 500 && answers > 500);
}

TEST(numbers_are_short_and_exact)
{
    assert_string_equal(number_text(3000000001).text, "3000000001");
    assert_string_equal(number_text(0.1).text, "0.1");
    assert_string_equal(number_text(-0.0).text, "0");
    assert_string_equal(number_text(-1234567.5).text, "-1234567.5");
    assert_string_equal(number_text(0.0001).text, "0.0001");
    assert_string_equal(number_text(0.00001).text, "1e-05");
    assert_string_equal(number_text(1e19).text, "1e+19");
    Random random = {2};
    for (int i = 0; i < 2000; i++) {
        double value = any_size(&random);
        assert_true(g_ascii_strtod(number_text(value).text, NULL) == value);
    }
}

static void assert_read_as_by_strtod(const char *text)
{
    char *end;
    double expected = g_ascii_strtod(text, &end), value = 0;
    const char *found = number_scan(text, text + strlen(text), &value);
    assert_ptr_equal(found, end > text && isfinite(expected) ? end : NULL);
    if (found)
        assert_memory_equal(&value, &expected, sizeof value);
}

TEST(numbers_are_read_to_the_nearest_double)
{
    g_auto(GStrv) edges = g_strsplit(
        "|-|+|.|-.|e5|.e5|+-1|-0|+1|5.|.5|1e|1e+|1E-2x|1.2.3|inf|nan|1e999|1e-999|"
        "0e999999999999999999999|"
        "5e-324|9007199254740993|18446744073709551616|0.000000000000000000001234567890123456789",
        "|", -1);
    for (char **text = edges; *text; text++)
        assert_read_as_by_strtod(*text);

    /* Close to halfway between two doubles is where rounding twice goes wrong. */
    Random random = {3};
    for (int i = 0; i < 20000; i++) {
        double below = (1 + random_unit(&random)) * pow(10, i % 61 - 30);
        char text[64];
        snprintf(text, sizeof text, "%.*Lg", 1 + i % 22,
                 ((long double)below + nextafter(below, INFINITY)) / 2);
        assert_read_as_by_strtod(text);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(vectors_are_stored_narrowly_and_exactly),
        cmocka_unit_test(filled_vectors_are_stored_dense_however_they_are_held),
        cmocka_unit_test(models_of_earlier_versions_open),
        cmocka_unit_test(a_model_comes_back_from_its_bytes),
        cmocka_unit_test(any_damage_is_noticed),
        cmocka_unit_test(a_model_that_opens_is_safe_to_use),
        cmocka_unit_test(numbers_are_short_and_exact),
        cmocka_unit_test(numbers_are_read_to_the_nearest_double),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
